# yaml-language-server: $schema=../../generated/spec.schema.json
operation: set_frontmatter
description: Set or remove properties, touching no other byte.
handler: notes.set_frontmatter
preview_first: true
input:
  note: {type: string, description: "A path, or a name as in a wikilink."}
  set:
    type: object
    description: New values by property; null removes one.
    minProperties: 1
    propertyNames: {minLength: 1, maxLength: 500}
required: [note, set]
gates: [secrets, scripts]
examples:
  - name: keeps comments
    given: {a.md: "---\n# keep\nn: 1  # why\nold: x\n---\n"}
    input: {note: a.md, set: {old: null, n: 2}}
    expect: {text: "---\n# keep\nn: 2  # why\n---\n"}
  - name: tags are a list
    given: {a.md: ""}
    input: {note: a.md, set: {tags: "oak, ash"}}
    expect: {properties: {tags: [oak, ash]}}
