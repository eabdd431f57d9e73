// An editor that saves in place, as Obsidian does: node editor.js NOTE SAVES
// Before each save it looks whether its last one is still there, and prints how often it was not.
const fs = require("fs");

async function main(note, saves) {
  let saved = await fs.promises.readFile(note, "utf8");
  let lost = 0;
  console.log("ready");
  for (let number = 0; number < saves; number++) {
    saved += `typed ${number}\n`;
    await fs.promises.writeFile(note, saved);
    await new Promise((resolve) => setTimeout(resolve, Math.random() * 20));
    // A write that met this save may stand for a moment, until it is taken back.
    let isThere = false;
    for (let look = 0; look < 50 && !isThere; look++) {
      if (look > 0) await new Promise((resolve) => setTimeout(resolve, 20));
      isThere = (await fs.promises.readFile(note, "utf8").catch(() => "")).startsWith(saved);
    }
    if (!isThere) lost++;
  }
  console.log(lost);
}

main(process.argv[2], Number(process.argv[3]));
