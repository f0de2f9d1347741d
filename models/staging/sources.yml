sources:
  - name: study
    description: The study's folder, as the plugin reads it. The var `anchorline_responses` can add a table of yours.
    tables:
      - name: settings
        description: One row, with the folder and its anchorline.yml as JSON, validated and with the defaults filled in.
        config:
          meta: {external_location: "(select unnest(found) from (select anchorline_read_settings() as found))"}

      - name: exports
        description: A row for each file under exports/, and for each register. `state` changes with its size and times.
        config:
          meta: {external_location: "(select unnest(anchorline_list_exports(), recursive := true))"}
