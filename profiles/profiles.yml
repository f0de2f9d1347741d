anchorline:
  target: study
  outputs:
    study:
      type: duckdb
      # The plugin puts it in the study's work/: dbt-duckdb reads a path as a URL, which ends at # or ?.
      path: warehouse.duckdb
      threads: 2
      plugins:
        - module: anchorline.plugin
          config: {study: "{{ env_var('ANCHORLINE_STUDY') }}", opens_warehouse: true}
