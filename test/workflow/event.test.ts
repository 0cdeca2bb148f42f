import { expect, test } from "vitest";
import { eventKey, readDelivery } from "../../src/workflow/event.ts";

test.for(['{"v":2.0}', '{"v":2.0,"id":1234567890123456}'])(
  "a number in %s does not depend on its neighbours",
  (body) => {
    const rules = [{ skill: "ship", chat: "ops", request: "version {{ event.body.v }}" }];
    expect(readDelivery({ delivery: { hook: "ci", headers: "{}", body }, paths: [["body.v"]], rules })).toMatchObject({
      keys: [eventKey("ci", ["body.v"], [2])],
      wanted: { filled: { request: "version 2.0" } },
    });
  },
);
