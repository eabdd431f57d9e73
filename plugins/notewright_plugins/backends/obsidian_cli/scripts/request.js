// However often it is sent, a request runs once, and each call gets the outcome of that run.
slot.outcome ??= (async () => {
  let reply = 'done';
  const vault = app.vault, disk = vault.adapter, U = Uint8Array;
  // The pieces are base64 of deflate of: one line of JSON, then the bytes to write.
  const packed = U.from(atob(slot.pieces.splice(0).join('')), (c) => c.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream('deflate'));
  const all = new U(await new Response(stream).arrayBuffer()), cut = all.indexOf(10);
  const text = (bytes) => new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
  const job = JSON.parse(text(all.slice(0, cut))), path = job.path;
  if (disk.getBasePath() != job.base) throw Error('another vault answered');
  // Hidden files, and those that the app has not noticed yet, are reached through the adapter.
  const file = vault.getAbstractFileByPath(path);
  const old = (await disk.exists(path)) ? new U(await disk.readBinary(path)) : null;
  const hash = old && btoa(String.fromCharCode(...new U(await crypto.subtle.digest('SHA-256', old))));
  if (hash != job.hash) return 'conflict';
  if (job.folder && !(await disk.exists(job.folder))) await disk.mkdir(job.folder);
  $CHANGE;
  return reply;
})().catch((error) => 'failed ' + error)
