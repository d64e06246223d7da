// Runs a world for five minutes, and prints what is said. A page would fetch the same files.
//
//   cargo build --release -p townsfolk-example-web --target wasm32-unknown-unknown
//   node examples/web/run.mjs target/wasm32-unknown-unknown/release/townsfolk_example_web.wasm worlds/town
import { readdirSync, readFileSync, statSync } from "node:fs";

const [module, folder] = process.argv.slice(2);
const folk = (await WebAssembly.instantiate(readFileSync(module))).instance.exports;
const utf8 = (text) => new TextEncoder().encode(text);

// Any call can grow the memory, so a view of it is made afterwards, and is not kept.
function buffer(length) {
  const address = folk.buffer(length);
  return new Uint8Array(folk.memory.buffer, address, length);
}

function reply(isOk) {
  const text = new TextDecoder().decode(buffer(folk.buffer_length()));
  if (!isOk) throw new Error(text);
  return text;
}

for (const name of readdirSync(folder, { recursive: true })) {
  if (!statSync(`${folder}/${name}`).isFile()) continue;
  const [path, content] = [utf8(name), readFileSync(`${folder}/${name}`)];
  const bytes = buffer(path.length + content.length);
  bytes.set(path);
  bytes.set(content, path.length);
  reply(folk.add_file(path.length));
}
reply(folk.build());

const order = utf8("['say Hello from the host', 'wander 4']");
buffer(order.length).set(order);
reply(folk.order(0));

for (let frame = 0; frame < 9000; frame++) {
  process.stdout.write(reply(folk.step()));
}
const positions = new Float32Array(folk.memory.buffer, folk.positions(), folk.character_count() * 2);
console.log(`The first character is at ${positions[0].toFixed(1)}, ${positions[1].toFixed(1)}`);
console.log(`hash ${reply(folk.hash())}`);
