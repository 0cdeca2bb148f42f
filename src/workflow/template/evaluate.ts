/** Expressions to values. */
import { TemplateError, UndefinedError } from "./errors.ts";
import { mappingReceiver } from "./library/methods.ts";
import { testUndefined } from "./library/tests.ts";
import { type Budget, Writer } from "./limits.ts";
import { TEXT_KEYS } from "./syntax/lower.ts";
import { type Call, describe, describeMember, type Expression } from "./syntax/tree.ts";
import { member, slice } from "./values/access.ts";
import { compare } from "./values/compare.ts";
import { asNumber, numberValue } from "./values/numbers.ts";
import { operate } from "./values/operators.ts";
import { show } from "./values/print.ts";
import { asText, entry, isTrue, type Mapping, Tuple, typeName, type Value } from "./values/value.ts";

/** An undefined result. It can be stored, tested and defaulted; any other use fails with its reason. */
export class Missing {
  /** Worded only on failure: `is defined` and `default` meet far more of these than errors do. */
  readonly reason: () => string;

  constructor(reason: () => string) {
    this.reason = reason;
  }
}

/** What `a if b` gives when b is false. It is undefined, yet reads as empty text. */
const NOTHING = new Missing(() => "an inline if has no else");

export type Evaluated = Value | Missing;

export interface Frame {
  readonly scope: Mapping;
  readonly budget: Budget;
  readonly locals?: Map<string, Evaluated>;
  /** In the body of a loop, how far that has got. */
  loop?: { items: readonly Value[]; index: number };
  readonly outer?: Frame;
}

export function evaluate(expression: Expression, frame: Frame): Value {
  return defined(attempt(expression, frame));
}

export function defined(result: Evaluated): Value {
  if (!(result instanceof Missing)) return result;
  if (result === NOTHING) return "";
  throw new UndefinedError(result.reason());
}

export function isMet(condition: Expression, frame: Frame): boolean {
  return isTrue(evaluate(condition, frame), frame.budget);
}

/** Runs an operation on values, and names the expression if it fails. */
export function naming<T>(expression: Expression, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const name = describe(expression);
    if (!(error instanceof TemplateError) || name.includes("…")) throw error;
    throw new (error instanceof UndefinedError ? UndefinedError : TemplateError)(`${name}: ${error.message}`);
  }
}

/** Like `evaluate`, but the result may be undefined. */
export function attempt(expression: Expression, frame: Frame): Evaluated {
  const { budget } = frame;
  budget.steps();
  switch (expression.kind) {
    case "literal":
      return expression.value;
    case "name":
      return lookUp(expression.name, frame);
    case "member": {
      const target = evaluate(expression.target, frame);
      const key = evaluate(expression.key, frame);
      const found = member(target, key, budget);
      return found === undefined ? missingMember(expression, target, key) : found;
    }
    default:
      return compute(expression, frame);
  }
}

/** These make closures, for which a function pays on every call. So the commonest kinds stay out of it. */
function compute(expression: Exclude<Expression, { kind: "literal" | "name" | "member" }>, frame: Frame): Evaluated {
  const { budget } = frame;
  switch (expression.kind) {
    case "slice": {
      const target = evaluate(expression.target, frame);
      const bounds = expression.bounds.map((bound) => evaluate(bound, frame));
      return naming(expression, () => slice(target, bounds, budget));
    }
    case "list":
      return expression.items.map((item) => evaluate(item, frame));
    case "tuple":
      return new Tuple(expression.items.map((item) => evaluate(item, frame)));
    case "mapping":
      return new Map(
        expression.entries.map(([key, value]) => {
          const name = asText(evaluate(key, frame));
          if (name === undefined) throw new TemplateError(TEXT_KEYS);
          budget.characters(name.length);
          return [name, evaluate(value, frame)];
        }),
      );
    case "concat": {
      const writer = new Writer(budget);
      for (const item of expression.items) writer.add(show(evaluate(item, frame), budget));
      return writer.text;
    }
    case "and":
    case "or": {
      // The last operand is never tested, so it may be undefined.
      let result: Evaluated = null;
      for (const [index, item] of expression.items.entries()) {
        if (index > 0 && isTrue(defined(result), budget) === (expression.kind === "or")) break;
        result = attempt(item, frame);
      }
      return result;
    }
    case "not":
      return !isMet(expression.target, frame);
    case "minus":
    case "plus": {
      const value = evaluate(expression.target, frame);
      const number = asNumber(value);
      if (number === undefined)
        throw new TemplateError(`${describe(expression.target)} is ${typeName(value)}, not a number`);
      return numberValue(expression.kind === "minus" ? -number : number);
    }
    case "arithmetic": {
      let left = evaluate(expression.first, frame);
      for (const [operator, operand] of expression.rest) {
        const right = evaluate(operand, frame);
        left = naming(expression, () => operate(operator, left, right, budget));
      }
      return left;
    }
    case "comparison": {
      let left = evaluate(expression.first, frame);
      for (const [operator, operand] of expression.rest) {
        const right = evaluate(operand, frame);
        if (!naming(expression, () => compare(operator, left, right, budget))) return false;
        left = right;
      }
      return true;
    }
    case "choice": {
      const chosen = isMet(expression.condition, frame) ? expression.value : expression.otherwise;
      return chosen ? attempt(chosen, frame) : NOTHING;
    }
    case "filter":
    case "method":
    case "test":
      return call(expression, frame);
  }
}

function lookUp(name: string, frame: Frame): Evaluated {
  for (let level: Frame | undefined = frame; level; level = level.outer) {
    frame.budget.characters(1);
    const local = level.locals?.get(name);
    if (local !== undefined) return local;
    if (level.loop && name === "loop") return loopVariable(level.loop);
  }
  const value = entry(frame.scope, name);
  return value === undefined ? missingName(name) : value;
}

function loopVariable({ items, index }: NonNullable<Frame["loop"]>): Value {
  const { length } = items;
  const loop: Record<string, Value> = {
    index: index + 1,
    index0: index,
    revindex: length - index,
    revindex0: length - index - 1,
    first: index === 0,
    last: index === length - 1,
    length,
  };
  if (index > 0) loop.previtem = items[index - 1] ?? null;
  if (index < length - 1) loop.nextitem = items[index + 1] ?? null;
  return loop;
}

const missingName = (name: string) => new Missing(() => `${name} is not defined`);

function missingMember(expression: Expression & { kind: "member" }, target: Value, key: Value): Missing {
  return new Missing(() => {
    const path = describeMember(
      expression.target,
      typeof key === "string" ? { kind: "literal", value: key } : expression.key,
    );
    const keyOfText = asText(target) !== undefined && typeof key === "string";
    const hint = keyOfText ? `: ${describe(expression.target)} is text. If it holds JSON, read it with | fromjson` : "";
    return `${path} is not defined${hint}`;
  });
}

function call(expression: Call, frame: Frame): Evaluated {
  const { kind, name, args } = expression;
  const { budget } = frame;
  const input = attempt(expression.target, frame);
  if (kind === "filter" && name === "default") {
    const [fallback, ifFalse] = args;
    const replaced = input instanceof Missing || (ifFalse && isMet(ifFalse, frame) && !isTrue(input, budget));
    const otherwise = fallback ? attempt(fallback, frame) : "";
    return replaced ? otherwise : input;
  }
  if (kind === "test" && input instanceof Missing) {
    const verdict = testUndefined(name);
    if (verdict !== undefined) return verdict;
  }
  const target = defined(input);
  if (kind === "method" && name === "get") {
    const [key, fallback] = args;
    const mapping = naming(expression, () => mappingReceiver(target));
    const found = member(mapping, key ? evaluate(key, frame) : null, budget);
    const otherwise = fallback ? attempt(fallback, frame) : null;
    return found === undefined ? otherwise : found;
  }
  const values = args.map((argument) => argument && evaluate(argument, frame));
  budget.steps();
  return naming(expression, () => expression.callable.call(target, values, budget));
}
