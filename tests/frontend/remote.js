// Talks to the Python test that started this script: each line written is a command, and each line read its result.

import { readSync, writeSync } from "node:fs";

const buffer = Buffer.alloc(1 << 16);

export function ask(...command) {
  writeSync(1, `${JSON.stringify(command)}\n`);
  const chunks = [];
  while (chunks.at(-1)?.at(-1) !== 10) {
    const size = readSync(0, buffer);
    if (!size) throw new Error("The test has gone.");
    chunks.push(Buffer.from(buffer.subarray(0, size)));
  }
  return JSON.parse(Buffer.concat(chunks).toString());
}

export const server = (url, body) => ask("request", url, body ?? "");
