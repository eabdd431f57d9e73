async () => {
  // A call that notewright has given up on must not land later.
  if (Date.now() > $DEADLINE) return 'too late';
  const slot = ((globalThis.notewrightRequests ??= {})['$ID'] ??= { pieces: [] });
  slot.pieces[$INDEX] = '$PIECE';
  return '$TOKEN ' + await ($ACTION);
}
