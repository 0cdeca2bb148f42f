import { LIMITS, megabytes } from "../../base/limits.ts";
import { TemplateError } from "./errors.ts";

export const TEMPLATE_LIMITS = {
  /** Blocks and expressions inside one another. */
  syntaxDepth: 100,
  /** Lists and mappings inside one another. */
  valueDepth: 200,
  /** Keeps arithmetic cheap, and every integer within the range of a float. */
  integerDigits: 300,
  /** For one render, in characters read or written. */
  work: 100_000_000,
  /** What one operation or one list item costs, in characters. */
  stepCost: 25,
} as const;

/**
 * The allowance of one render. Rendering holds up other work, so anything whose cost depends on a value pays here,
 * and pays first wherever the price can be known.
 */
export class Budget {
  #work: number;
  readonly #size: number;

  constructor(work: number = TEMPLATE_LIMITS.work, size: number = LIMITS.outputBytes) {
    this.#work = work;
    this.#size = size;
  }

  characters(count: number): void {
    this.#work -= count;
    if (this.#work < 0) {
      throw new TemplateError("the template does too much work: use fewer loops, or truncate large values first");
    }
  }

  steps(count = 1): void {
    this.characters(count * TEMPLATE_LIMITS.stepCost);
  }

  /** Below zero once the work has been refused. */
  get left(): number {
    return this.#work;
  }

  /** Refuses a text that would be too long. A UTF-16 unit is at least one byte, so nothing that fits is refused. */
  fit(length: number): void {
    if (length > this.#size) throw tooLarge();
  }

  /** Pays for a text that is about to be built. */
  reserve(length: number): void {
    this.fit(length);
    this.characters(length);
  }
}

/** Text built piece by piece, within a budget. */
export class Writer {
  readonly #budget: Budget;
  #joined = "";
  #pieces: string[] | undefined;
  #length = 0;

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  get text(): string {
    return this.#pieces ? this.#joined + this.#pieces.join("") : this.#joined;
  }

  add(piece: string): void {
    this.#length += piece.length;
    this.#budget.fit(this.#length);
    this.#budget.characters(piece.length);
    if (this.#length < 200) this.#joined += piece;
    // A million small pieces, all kept until the end, would keep the garbage collector busy.
    else if (!this.#pieces) this.#pieces = [piece];
    else if (this.#pieces.push(piece) === 1000) [this.#joined, this.#pieces] = [this.text, undefined];
  }
}

export function tooLarge(): TemplateError {
  return new TemplateError(`the text would be over ${megabytes(LIMITS.outputBytes)}: truncate large values first`);
}

/** The depth one level further into a value. */
export function deeper(depth: number): number {
  if (depth < TEMPLATE_LIMITS.valueDepth) return depth + 1;
  throw new TemplateError(`a value is nested too deeply: the limit is ${TEMPLATE_LIMITS.valueDepth} levels`);
}

export const TOO_DEEP = `the template is nested too deeply: keep to ${TEMPLATE_LIMITS.syntaxDepth} levels, naming parts with {% set %}`;
