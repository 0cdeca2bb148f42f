/** What the API answers, for the console to import as types. */
import type { lineJson } from "../../channel/transcript.ts";
import type { proposalJson } from "../json/proposal.ts";
import type { replayJson } from "../json/run.ts";
import type { approvalsJson, shownJson } from "./api/approvals.ts";
import type { catalogJson } from "./api/catalog.ts";
import type { overviewJson } from "./api/overview.ts";
import type { runDetail, runsPage } from "./api/runs.ts";
import type { inputJson, outputJson } from "./api/steps.ts";
import type { waitJson } from "./api/waits.ts";

export type { Receipt } from "../../channel/inbound.ts";
export type { Cost as SkillGroup } from "../../services/skills/tiers/cost.ts";
export type { RibbonEntry } from "./api/ribbon.ts";

export interface Me {
  id: string;
  version: string;
  /** `name` goes in the chat's address. */
  chats: { id: string; name: string; ops: boolean }[];
}

export type RunsPage = Awaited<ReturnType<typeof runsPage>>;
export type RunSummary = RunsPage["runs"][number];
export type RunDetail = Awaited<ReturnType<typeof runDetail>>;
export type Approval = ReturnType<typeof approvalsJson>[number];
export type ApprovalShown = ReturnType<typeof shownJson>;
export type StepInput = Awaited<ReturnType<typeof inputJson>>;
export type StepOutput = ReturnType<typeof outputJson>;
export type Replay = ReturnType<typeof replayJson>;
export type Catalog = Awaited<ReturnType<typeof catalogJson>>;
export type Workflow = Catalog["workflows"][number];
export type OpenWait = ReturnType<typeof waitJson>;
export type Proposal = ReturnType<typeof proposalJson>;
export type Overview = Awaited<ReturnType<typeof overviewJson>>;
export type ChatMessage = ReturnType<typeof lineJson>;
