anchorline:
  target: study
  outputs:
    study:
      type: duckdb
      path: "{{ env_var('ANCHORLINE_STUDY') }}/work/warehouse.duckdb"
      threads: 2
      plugins:
        - module: anchorline.plugin
