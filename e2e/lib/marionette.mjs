// Firefox over its own protocol, Marionette. Unlike WebDriver BiDi it can run a script with the
// browser's privileges, and that is the only way to put a folder from the disk into a drop.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Each message is its length in bytes, a colon, and JSON. */
async function* messagesFrom(socket) {
  let pending = Buffer.alloc(0);
  for await (const chunk of socket) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.includes(":")) {
      const start = pending.indexOf(":") + 1;
      const end = start + Number(pending.subarray(0, start - 1));
      if (pending.length < end) break;
      yield JSON.parse(pending.subarray(start, end));
      pending = pending.subarray(end);
    }
  }
}

/** Starts Firefox with a new profile in a folder. `send` takes one command at a time. */
export async function launchFirefox(executable, profile, preferences) {
  fs.mkdirSync(profile, { recursive: true });
  const lines = Object.entries({ ...preferences, "marionette.port": 0 }).map(
    ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
  );
  fs.writeFileSync(path.join(profile, "user.js"), lines.join(""));
  const flags = ["--headless", "--marionette", "--remote-allow-system-access", "--profile", profile];
  const firefox = spawn(executable, flags, { stdio: "ignore" });
  const portFile = path.join(profile, "MarionetteActivePort");
  while (!fs.statSync(portFile, { throwIfNoEntry: false })?.size) {
    if (firefox.exitCode !== null) throw new Error(`Firefox ended with status ${firefox.exitCode}`);
    await sleep(100);
  }
  const socket = net.connect(Number(fs.readFileSync(portFile, "utf8")), "127.0.0.1");
  const messages = messagesFrom(socket);
  await messages.next(); // the greeting
  async function send(command, parameters = {}) {
    const text = JSON.stringify([0, 0, command, parameters]);
    socket.write(`${Buffer.byteLength(text)}:${text}`);
    const [, , error, result] = (await messages.next()).value;
    if (error) throw new Error(`${command}: ${error.message}`);
    return result?.value;
  }
  await send("WebDriver:NewSession");
  async function close() {
    socket.destroy();
    firefox.kill();
    await once(firefox, "exit");
  }
  return { send, close };
}
