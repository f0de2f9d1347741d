macros:
  - name: publish
    description: Releases the draft, as `anchorline publish` does. Run it with `dbt run-operation anchorline.publish`.
    arguments:
      - {name: by, type: string, description: Who signs. The name is published.}
      - {name: at, type: string, description: "When an embargo ends, in ISO 8601. By default now."}

  - name: withdraw
    description: Takes the newest release back, as `anchorline withdraw` does.
    arguments:
      - {name: reason, type: string, description: Why. The reason is published.}
