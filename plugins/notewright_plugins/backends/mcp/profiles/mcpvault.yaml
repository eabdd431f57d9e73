description: "@bitbonsai/mcpvault, tested at 0.16.0"
paths: absolute  # so that a server of another folder cannot answer for this one
tidies_names: [spaces]
list:
  tool: list_directory
  arguments: {path: "{path}"}
read:
  tool: read_note_lines  # read_note takes the frontmatter apart
  arguments: {path: "{path}", startLine: 1, endLine: 1000000000}
  missing: [ENOENT, ENOTDIR, not found]
write:
  tool: write_note
  arguments: {path: "{path}", content: "{text}"}
move:
  tool: move_file  # move_note damages a file that is not UTF-8
  arguments:
    oldPath: "{path}"
    newPath: "{target}"
    confirmOldPath: "{path}"
    confirmNewPath: "{target}"
remove:
  tool: delete_note
  arguments: {path: "{path}", confirmPath: "{path}", trashMode: none}
