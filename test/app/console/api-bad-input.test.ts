import { expect, test } from "vitest";
import { LIMITS } from "../../../src/base/limits.ts";
import { emit } from "../../support/site.ts";
import { answerOf, BEARER, served } from "./api.ts";

const CHAT = "/api/chat/operator";
const refusal = (status: number, cause: RegExp) => ({ status, body: { error: expect.stringMatching(cause) } });

test("a malformed body gets a 4xx with the cause, and starts nothing", async () => {
  const { site, post, read, messages, logs } = await served();
  site.workflow("hello", [emit("say", "Hello")]);
  const cases: [string, unknown, number, RegExp, Record<string, string>?][] = [
    ["/api/runs", "", 400, /not JSON/],
    ["/api/runs", '{"name": "hello"', 400, /not JSON/],
    ["/api/runs", "name=hello", 400, /not JSON/],
    ["/api/runs", "null", 400, /expected object/],
    ["/api/runs", "[".repeat(100_000) + "]".repeat(100_000), 400, /expected object/],
    ["/api/runs", {}, 400, /^name: /],
    ["/api/runs", { name: "hello", request: 7 }, 400, /^request: .*string/],
    ["/api/runs", { name: "hello", request: "x".repeat(100_001) }, 400, /^request: .*100000/],
    ["/api/runs", { name: "hello", caht: "web:operator" }, 400, /"caht"/],
    ["/api/runs", { name: "hello" }, 400, /Idempotency-Key/, { "idempotency-key": "" }],
    ["/api/runs", { name: "hello" }, 400, /Idempotency-Key/, { "idempotency-key": "k".repeat(256) }],
    ["/api/runs", { name: "hello", idempotency_key: "a" }, 400, /differ/, { "idempotency-key": "b" }],
    ["/api/runs/nothing/cancel", {}, 404, /no run "nothing"/],
    ["/api/runs/nothing/retry", {}, 404, /no run "nothing"/],
    ["/api/proposals/nothing/accept", {}, 404, /no such proposal/],
    ["/api/chat/other/messages", { text: "Hello" }, 404, /The console has: operator/],
    [`${CHAT}/messages`, { text: " " }, 400, /nothing to send/],
    [`${CHAT}/messages`, { text: "Hello", key: "a b" }, 400, /^key: /],
    [`${CHAT}/messages`, { text: "Hello", files: ["notes.txt"] }, 400, /^files\.0: /],
    [`${CHAT}/messages`, "--x\r\nhalf", 400, /well-made form/, { "content-type": "multipart/form-data; boundary=x" }],
    [`${CHAT}/clicks`, { message_id: "1" }, 400, /^token: /],
    [`${CHAT}/submissions`, { token: "x", values: { a: 1 } }, 400, /^values\.a: /],
  ];
  for (const [path, body, status, cause, headers] of cases)
    expect.soft(await post(path, body, headers), `${path} ${cause}`).toEqual(refusal(status, cause));
  expect([(await read("/api/runs")).runs, await messages()]).toEqual([[], []]);
  expect(logs.filter((line) => line.includes("A request failed"))).toEqual([]);
});

test("a malformed address gets a 4xx with the cause", async () => {
  const { get } = await served();
  const cases: [string, number, RegExp][] = [
    ["/api/runs?status=done", 400, /^status: .*awaiting_user/],
    ["/api/runs?limit=0", 400, /^limit: /],
    ["/api/runs?limit=many", 400, /^limit: /],
    ["/api/runs?cursor=7", 400, /^cursor: /],
    ["/api/runs?staus=ok", 400, /"staus"/],
    ["/api/runs?name=%00", 400, /NUL/],
    ["/api/runs/%E0%A4%A", 404, /no run/],
    [`${CHAT}/messages?before=1e30`, 400, /^before: /],
    [`${CHAT}/messages?befor=3`, 400, /"befor"/],
    [`${CHAT}/messages/nothing/files/0`, 404, /no such file/],
    ["/api/nowhere", 404, /nothing to GET/],
    ["/assets/..%2Findex.html", 404, /nothing to GET/],
  ];
  for (const [path, status, cause] of cases)
    expect.soft(await answerOf(get(path)), path).toEqual(refusal(status, cause));
});

test("a button or form that Baton never made is answered with a notice", async () => {
  const { post } = await served();
  for (const token of ["", "nonsense", "a:b:c:d"])
    for (const [kind, rest] of Object.entries({ clicks: { message_id: "x" }, submissions: { values: {} } }))
      expect
        .soft(await post(`${CHAT}/${kind}`, { token, ...rest }))
        .toMatchObject({ status: 200, body: { notice: { body: expect.any(Array) } } });
});

test("an oversized request gets 413, whether or not it states its length", async () => {
  const { url, post, browser, messages } = await served();
  const large = "x".repeat(LIMITS.requestBytes + 1);
  const tooLarge = refusal(413, /larger than 1 MB/);
  for (const path of ["/api/runs", `${CHAT}/clicks`]) expect(await post(path, large)).toEqual(tooLarge);
  expect(await answerOf(browser.signIn(large))).toEqual(tooLarge);

  const streamed = (text: string) =>
    answerOf(
      fetch(`${url}/api/runs`, { method: "POST", headers: BEARER, body: new Blob([text]).stream(), duplex: "half" }),
    );
  expect(await streamed(large)).toEqual(tooLarge);
  expect(await streamed('{"name": "nothing"}')).toEqual(refusal(404, /nothing/));

  const upload = (bytes: number) => {
    const form = new FormData();
    form.set("text", "/meta help");
    form.set("files", new File([Buffer.alloc(bytes)], "data.bin"));
    return post(`${CHAT}/messages`, form);
  };
  expect(await upload(LIMITS.uploadBytes)).toEqual(refusal(413, /larger than 50 MB/));
  expect(await messages()).toEqual([]);
  expect((await upload(2 * LIMITS.requestBytes)).status).toBe(200);
});
