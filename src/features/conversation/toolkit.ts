/** What the model can do in a conversation. The list is the same from turn to turn, however much is installed. */
import { z } from "zod";
import { messageOf } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { unique } from "../../base/lists.ts";
import { clip, oneLine } from "../../base/text.ts";
import { refuseLacks } from "../../engine/steps/lacks.ts";
import { prepareSkill } from "../../engine/steps/skill-exec.ts";
import { checkedArguments } from "../../engine/steps/tool-call.ts";
import { Fatal, type Intent, intentOf, offerOf } from "../../engine/steps/tool-loop.ts";
import type { ToolOffer } from "../../services/models/model.ts";
import { lacksOf, toolLacks } from "../../services/readiness.ts";
import { nonEmptyText } from "../../services/tools/args.ts";
import { builtinTools } from "../../services/tools/builtin.ts";
import { UnknownTool } from "../../services/tools/mcp/failure.ts";
import { defineTool, type Tool } from "../../services/tools/tool.ts";
import { isMcpName } from "../../workflow/tools.ts";
import type { Conversation } from "./context.ts";
import { metaInvoke } from "./invoke.ts";
import { skillDirsFor, skillNamed, skillNamedIn, skillTools } from "./skill-tools.ts";

const TOOL_RESULTS = 5;

const relayed = z.object({ name: nonEmptyText, arguments: z.looseObject({}).default({}) });

/** These two only pass a call on. It is the thing called that has a risk, and that approvers are shown. */
const RUN_SKILL = { name: "run_skill", description: "Run a skill that is a program. Load it first.", args: relayed };
const CALL_TOOL = { name: "call_tool", description: "Call a tool that search_tools has found.", args: relayed };

function searchTools({ parts }: Conversation): Tool {
  return defineTool({
    name: "search_tools",
    description: `Find more tools, on these servers: ${parts.mcp.names.join(", ")}.`,
    risk: "low",
    args: z.object({ query: z.string().default("") }),
    async run({ query }, { signal }) {
      const { tools, failures } = await parts.mcp.search(query, TOOL_RESULTS, signal);
      if (failures.length === parts.mcp.names.length) throw new Fatal(failures.join("\n"));
      const found = tools.map(offerOf).map(({ name, description, parameters }) => {
        return `- ${name}: ${clip(oneLine(description), 600)}\n  arguments: ${clip(JSON.stringify(parameters), 4000)}`;
      });
      return { text: [...found, ...failures].join("\n") || "These servers have no tools." };
    },
  });
}

export class Toolkit {
  readonly offers: ToolOffer[];
  readonly #conversation: Conversation;
  readonly #tools: Tool[];

  constructor(conversation: Conversation) {
    const { mcp, planner, config } = conversation.parts;
    const { system } = conversation.context;
    const usable = unique(config.conversation.tools).filter((name) => toolLacks(name, system).length === 0);
    const servers = mcp.names.length > 0;
    this.#conversation = conversation;
    this.#tools = [
      ...usable.flatMap((name) => builtinTools.get(name) ?? []),
      ...skillTools(conversation),
      ...(servers ? [searchTools(conversation)] : []),
      ...(planner.autoTrigger ? [metaInvoke(conversation)] : []),
    ];
    this.offers = [...this.#tools, RUN_SKILL, ...(servers ? [CALL_TOOL] : [])].map(offerOf);
  }

  async prepare(name: string, args: JsonObject): Promise<Intent> {
    const relay = [RUN_SKILL, CALL_TOOL].find((each) => each.name === name);
    const inner = relay && checkedArguments(relay, args);
    if (inner && relay === RUN_SKILL) return this.#program(inner.name, inner.arguments as JsonObject);
    const [called, given] = inner ? [inner.name, inner.arguments as JsonObject] : [name, args];
    const tool = isMcpName(called) ? await this.#served(called) : this.#tools.find((each) => each.name === called);
    if (!tool) throw new Error(`There is no tool called ${called}.`);
    const conversation = this.#conversation;
    const intent = intentOf(tool, given, conversation.context, (path) => skillDirsFor(path, conversation));
    return tool.spawns ? { ...intent, skillDir: skillNamedIn(given, conversation)?.dir } : intent;
  }

  #served(name: string): Promise<Tool> {
    const { parts, context } = this.#conversation;
    return parts.mcp.tool(name, context.signal()).catch((error: unknown) => {
      throw error instanceof UnknownTool ? error : new Fatal(messageOf(error));
    });
  }

  async #program(name: string, args: JsonObject): Promise<Intent> {
    const conversation = this.#conversation;
    const skill = await skillNamed(name, conversation);
    if (!skill.entrypoint) throw new Error(`${skill.name} is not a program. Read it with load_skill, and follow it.`);
    refuseLacks(lacksOf(skill, conversation.context.system));
    const prepared = await prepareSkill(skill, skill.entrypoint, args, conversation.context);
    conversation.used(skill);
    return { ...prepared, risk: conversation.parts.planner.riskOf(skill) };
  }
}
