// What `obsidian eval` runs. Comments and line breaks are dropped first, so every statement ends
// with a semicolon. No backslash or double quote may appear: the CLI could take it for an escape.
// A call can arrive garbled, in its data or its code, so the function's own text is checked.
((run) => [...String(run)].reduce((sum, c) => (sum * 257 + c.charCodeAt()) % $MODULUS, 0) == $CHECKSUM
  ? run()
  : 'garbled')($FUNCTION)
