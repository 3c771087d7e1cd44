// Makes the site in the folder that it is given, from the scoreboard's files and the page's own: see scripts/build-web.

import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "smol-toml";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const SHARED = {
  "src/web/assets": ["base.css", "dom.js", "film.js", "icon.svg", "picture.js"],
  "src/booth/assets": ["advice.js", "cue.js", "hand.js", "scoreboard.css", "scoreboard.js", "seal.js", "slow-motion.js", "words.js"],
  "web/page": readdirSync(join(ROOT, "web/page")),
};

const site = process.argv[2];
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const write = (path, text) => writeFileSync(join(site, path), text);

for (const path of Object.entries(SHARED).flatMap(([folder, names]) => names.map((name) => join(ROOT, folder, name)))) {
  copyFileSync(path, join(site, "page", basename(path)));
}
// Some servers know no type for .mjs.
write("page/mediabunny.js", read("web/node_modules/mediabunny/dist/bundles/mediabunny.min.mjs"));

const scoreboard = read("src/booth/assets/scoreboard.html");
const [, policy, head, controls] = read("web/additions.html").split(/<!--.*-->\n/);
write(
  "index.html",
  scoreboard.replace("  <title>", `${policy}$&`).replace("</head>", `${head}$&`).replace("  <aside>", `${controls}$&`),
);

const [table, own] = ["src/booth/assets/words.toml", "web/words.toml"].map((path) => parse(read(path)));
delete table.version;
for (const [code, words] of Object.entries(table)) {
  if (String(Object.keys(own[code] ?? {})) !== String(Object.keys(own.en))) throw new Error(`web/words.toml: [${code}] is not like [en]`);
  Object.assign(words, own[code]);
}
write("page/words.json", JSON.stringify({ table }));
write("page/hand.json", JSON.stringify(parse(read("examples/servo_hand/roshambot.toml")).hands.custom));

const card = read("models/README.md");
const credits = [read("web/NOTICE"), card.slice(card.indexOf("## Data and credits")), read("LICENSE-MIT")];
// The mark tells a browser the encoding, whatever the server says.
write("page/credits.txt", `\ufeff${credits.join("\n")}`);
