/** The entry point of the thread that `thread.ts` starts. It loads only the parser that it is asked for. */
import { parentPort, workerData } from "node:worker_threads";
import type { Inquiry } from "../../workflow/event.ts";
import type { Pages } from "../tools/pdf.ts";
import type { WebPage } from "../tools/web/extract.ts";

const PARSERS = {
  page: async ({ page }: { page: WebPage }) => (await import("../tools/web/extract.ts")).extract(page),
  PDF: async ({ bytes, pages }: { bytes: Uint8Array; pages: Pages }) =>
    (await import("../tools/pdf.ts")).pdfText(bytes, pages),
  delivery: async ({ inquiry }: { inquiry: Inquiry }) =>
    (await import("../../workflow/event.ts")).readDelivery(inquiry),
  /** This one stays, and takes its tasks as messages. */
  template: async ({ answers }: { answers: Int32Array }) =>
    parentPort && (await import("./template-worker.ts")).serveTemplates(parentPort, answers),
  async skill({ source, file }: { source: string; file: string }) {
    const parsed = (await import("../skills/parse.ts")).parseSkill(source, file);
    // A function cannot leave its thread.
    return parsed.among ? undefined : parsed;
  },
};

export type Kind = keyof typeof PARSERS;
export type Job<K extends Kind> = { kind: K } & Parameters<(typeof PARSERS)[K]>[0];
export type Parsed<K extends Kind> = Awaited<ReturnType<(typeof PARSERS)[K]>>;

parentPort?.postMessage(await PARSERS[workerData.kind as Kind](workerData));
