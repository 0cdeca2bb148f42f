/** The stated limits, in one place. `docs/reference/limits.md` lists them for users. */
const MB = 1024 * 1024;

export const LIMITS = {
  skillFileBytes: MB,
  steps: 2000,
  /** A step's output, or one rendered template. */
  outputBytes: 4 * MB,
  yamlAliases: 2000,
  yamlDepth: 100,
  /** One attachment or published file. */
  fileBytes: 20 * MB,
  filesPerMessage: 10,
  /** A picture that a model is shown. Anthropic takes 10 MB once it is in base64, and 8,000 pixels. */
  pictureBytes: 7 * MB,
  pictureSide: 8000,
  /** The pictures of one request. Gemini takes a request of 20 MB, with them in base64. */
  picturesAtOnce: 10,
  picturesBytes: 14 * MB,
  pdfPages: 1000,
  /** The threads that parse web pages and PDFs. */
  parserSeconds: 20,
  parserBytes: 512 * MB,
  parsersAtOnce: 2,
  /** What one approval binds of the folders and globs that it names. */
  boundFiles: 10_000,
  boundBytes: 1024 * MB,
  /** How many folders are searched for the `.env` files that a confined program must not read. */
  projectFolders: 100_000,
  /** Of a message that a platform has delivered in pieces. */
  messageChars: 100_000,
  /** Of a model with tools: its calls in one reply, and the files that it sends in one step or turn. */
  callsPerReply: 64,
  filesPerTurn: 20,
  /** Steps that wait for a program or a model. Past this, no workflow and no turn starts. */
  queuedSteps: 10_000,
  /** A request to the HTTP server, and one that carries files. */
  requestBytes: MB,
  uploadBytes: 50 * MB,
  /** The body of a webhook's delivery. */
  deliveryBytes: 25 * MB,
  /** How many steps run at once: of a workflow's own or of one item's, and of a whole run. */
  parallelSteps: 4,
  parallelInRun: 128,
  parallelItems: 32,
  groupDepth: 3,
  titleChars: 120,
  stepInstances: 10_000,
  agentTurns: 30,
} as const;

export function megabytes(bytes: number): string {
  return `${Math.round((bytes / MB) * 10) / 10} MB`;
}

/** Stops at the first chunk that passes `maxBytes`, and keeps it, so that the length shows the excess. */
export async function readAtMost(stream: AsyncIterable<Uint8Array> | null, maxBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return Buffer.concat(chunks);
}
