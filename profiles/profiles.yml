anchorline:
  target: study
  outputs:
    study:
      type: duckdb
      # The plugin puts it in work/ of ANCHORLINE_STUDY: dbt-duckdb reads a path as a URL, which ends at # or ?.
      path: warehouse.duckdb
      threads: 2
      plugins:
        - module: anchorline.plugin
          config: {opens_warehouse: true}
