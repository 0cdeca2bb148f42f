import { createHash, randomInt, timingSafeEqual } from "node:crypto";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";

export function sha256(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

export async function fileHash(path: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return hash.digest("hex");
}

/** In constant time. Digests are equally long, which that needs. */
export const isSameSecret = (a: string, b: string) => timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)));

/** Without i, l, o and u, so that an id survives being read aloud or retyped. */
const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";

export function randomId(length: number): string {
  let id = "";
  // `randomInt` draws from a buffer, where `randomBytes` calls into OpenSSL each time.
  while (id.length < length) id += ALPHABET[randomInt(ALPHABET.length)];
  return id;
}

export const newRunId = () => randomId(10);
