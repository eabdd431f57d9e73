// A stand-in for the Obsidian app, made from its help and from what users report of its CLI.
// It prints its port, and serves cli.py until its input ends. Each call names a JSON setup:
//   vaults    [{name, path, closed}]; the first is the active one
//   state     "not running", "disabled", "hung" or "other program"
//   noisy     an old installer's start-up lines come first
//   faults    what goes wrong with each script that changes a file, in turn
//   pieces    the same for each script that only brings a piece of a request
//   deaf      a script that withdraws a request vanishes
const fs = require('fs');
const net = require('net');
const paths = require('path');

const LONGEST_ARGUMENT = 4096;
const NEVER = new Promise(() => {});
const NOISE = '\n2031-01-09 10:30:00 Loading updated app package /opt/obsidian.asar\n' +
  'Your Obsidian installer is out of date. Please download the latest installer.\n';
const memories = new Map();
class Crash extends Error {}

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
// Each leaves a script that still runs.
const GARBLED = {
  'garbled data': (code) => code.replace(/(pieces\[\d+\]='.{8})(.)/, (_, kept, c) => kept + (c === 'A' ? 'B' : 'A')),
  'garbled code': (code) => code.replace('cut + 1', 'cut + 3'),
};

function makeApp(root, fault) {
  const full = (path) => paths.join(root, path);
  const store = (path, data) => {
    const bytes = Buffer.from(data);
    if (fault === 'refuse') throw Error('EACCES: permission denied');
    fs.writeFileSync(full(path), fault === 'tear' ? bytes.subarray(0, bytes.length >> 1) : bytes);
  };
  const rename = async (from, to) => {
    if (fs.existsSync(full(to))) throw Error('Destination file already exists!');
    fs.renameSync(full(from), full(to));
  };
  const isHidden = (path) => /(^|\/)\./.test(path);
  const visible = (path) => {
    if (isHidden(path)) throw Error(`${path} is not part of the vault`);
    return path;
  };
  const adapter = {
    getBasePath: () => root,
    exists: async (path) => fs.existsSync(full(path)),
    mkdir: async (path) => void fs.mkdirSync(full(path), { recursive: true }),
    readBinary: async (path) => new Uint8Array(fs.readFileSync(full(path))).buffer,
    writeBinary: async (path, data) => store(path, data),
    remove: async (path) => fs.unlinkSync(full(path)),
    rename,
  };
  const vault = {
    adapter,
    getAbstractFileByPath: (path) =>
      fault !== 'unindexed' && !isHidden(path) && fs.existsSync(full(path)) ? { path } : null,
    createBinary: async (path, data) => {
      if (fs.existsSync(full(visible(path)))) throw Error('File already exists.');
      store(path, data);
    },
    modifyBinary: async (file, data) => store(file.path, data),
    process: async (file, change) => {
      if (fault === 'queued') await sleep(1500);
      if (fault === 'typing') fs.appendFileSync(full(file.path), 'typed\n');
      const old = fs.readFileSync(full(file.path), 'utf8').replace(/^\ufeff/, '');
      const changed = change(old);
      if (changed !== old) store(file.path, changed);
    },
    rename: (file, to) => rename(file.path, visible(to)),
    delete: (file) => adapter.remove(file.path),
  };
  return { vault };
}

const unescaped = (text) => text.replaceAll('\\n', '\n').replaceAll('\\t', '\t');

async function evaluate(code, root, setup, memory) {
  const isWithdrawal = code.includes('withdrawn');
  if (isWithdrawal && setup.deaf) return '';
  const isChange = code.includes('getBasePath');
  const fault = isChange ? setup.faults?.[memory.changes++] : !isWithdrawal && setup.pieces?.[memory.pieces++];
  code = GARBLED[fault]?.(code) ?? code;
  const run = () => new Function('app', `return ${unescaped(code)}`)(makeApp(root, fault));
  if (code.includes('\n')) return 'Error: Invalid or unexpected token';
  if (fault === 'hang') return (memory.stuck = run), NEVER;
  if (fault === 'held') return (memory.stuck = run), '';
  if (fault === 'late') return setTimeout(run, 150), '';
  if (fault === 'queued') return run(), '';
  if (fault === 'vanish') return '';
  if (fault === 'nonsense') return '=> \ufffd[object Object]';
  if (fault === 'lie') return `=> ${/return '(\w+) '/.exec(code)[1]} done`;
  const result = await run();
  if (fault === 'tear' || fault === 'die') throw new Crash();
  return fault === 'silent' ? '' : `=> ${result}`;
}

function create({ path, content = '', overwrite }, root) {
  const wanted = paths.extname(path) ? path : `${path}.md`;
  const exists = (each) => fs.existsSync(paths.join(root, each));
  const verb = overwrite && exists(wanted) ? 'Overwrote' : 'Created';
  let used = wanted;
  for (let n = 1; !overwrite && exists(used); n++) used = wanted.replace(/(\.\w+)$/, ` ${n}$1`);
  fs.mkdirSync(paths.dirname(paths.join(root, used)), { recursive: true });
  fs.writeFileSync(paths.join(root, used), unescaped(content));
  return `${verb}: ${used}`;
}

function read({ path }, root) {
  if (!fs.existsSync(paths.join(root, path))) return `Error: File "${path}" not found.`;
  return fs.readFileSync(paths.join(root, path), 'utf8').replace(/\n$/, '');
}

async function answer(folder, words, setup, memory) {
  if (words[0] === 'wake') return memory.stuck(); // not Obsidian's: a call that hung goes on
  if (setup.state === 'not running') throw new Crash();
  if (setup.state === 'hung') return NEVER;
  if (setup.state === 'other program') return 'Usage: obsidian [options] <command>';
  if (setup.state === 'disabled') {
    return 'Command line interface is not enabled. Please turn it on in Settings > General > Advanced.';
  }
  if (words.some((word) => Buffer.byteLength(word) > LONGEST_ARGUMENT)) return '';
  const name = words[0].startsWith('vault=') ? words.shift().slice(6) : null;
  const [command, ...rest] = words;
  if (command === 'version') return '1.12.7 (installer 1.12.7)';
  if (command === 'vaults') return setup.vaults.map((v) => `${v.name}\t${v.path}`).join('\n');
  const vault = name === null
    ? setup.vaults.find((v) => v.path === folder) ?? setup.vaults[0]
    : setup.vaults.find((v) => v.name === name);
  if (!vault) return 'Vault not found.';
  const isOpening = vault.closed && !memory.opened.has(vault.path);
  memory.opened.add(vault.path);
  const values = Object.fromEntries(
    rest.map((word) => /^([^=]*)=(.*)$/s.exec(word)?.slice(1) ?? [word, true]),
  );
  const commands = {
    vault: () => vault.path,
    read: () => read(values, vault.path),
    create: () => create(values, vault.path),
    eval: () => evaluate(values.code, vault.path, setup, memory),
  };
  if (isOpening || !commands[command]) return `Error: Command "${command}" not found.`;
  return commands[command]();
}

async function serve(link, request) {
  const [pid, folder, setupPath, ...words] = request.split('\0');
  const setup = JSON.parse(fs.readFileSync(setupPath));
  fs.appendFileSync(`${setupPath}.calls`, `${JSON.stringify({ pid: Number(pid), words, at: performance.now() })}\n`);
  if (!memories.has(setupPath)) memories.set(setupPath, { changes: 0, pieces: 0, opened: new Set() });
  let said;
  try {
    said = await answer(folder, words, setup, memories.get(setupPath));
  } catch (error) {
    if (error instanceof Crash) return link.end();
    said = String(error); // errors go to standard output, and the status stays 0
  }
  link.end(`.${setup.noisy ? NOISE : ''}${said && `${said}\n`}`);
}

const server = net.createServer({ allowHalfOpen: true }, (link) => {
  const chunks = [];
  link.on('error', () => {});
  link.on('data', (chunk) => chunks.push(chunk));
  link.on('end', () => serve(link, Buffer.concat(chunks).toString()));
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
process.stdin.on('end', () => process.exit()).resume();
