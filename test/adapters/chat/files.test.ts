import { buffer, text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { download } from "../../../adapters/chat/download.ts";
import * as slackFiles from "../../../adapters/chat/slack/files.ts";
import * as telegramFiles from "../../../adapters/chat/telegram/files.ts";
import { MAX_FILE_BYTES } from "../../../protocols/core/files.ts";
import { listen } from "../../fakes/loopback.ts";
import { FakeSlack } from "../../fakes/slack.ts";
import { FakeTelegram } from "../../fakes/telegram.ts";

const never = () => new AbortController().signal;

async function closing(started) {
  const server = await started;
  onTestFinished(() => server.close());
  return server;
}

async function from(answer) {
  const { url } = await closing(listen((request, response) => answer(response, request)));
  const request = { headers: { authorization: "Bearer the-secret" } };
  return download({ service: "The host", url: `${url}/the-secret`, origins: [url], request }, never());
}

test("a redirect is followed on the file host, and nowhere else", async () => {
  const asked = [];
  const other = await closing(listen((request, response) => asked.push(request.url) && response.end()));
  const refused = await from((response) => response.writeHead(302, { location: `${other.url}/the-secret` }).end());
  expect(refused).toEqual({ ok: false, kind: "permanent", reason: expect.stringMatching(/^[^/]*asks no other\.$/) });
  expect(asked).toEqual([]);
  const moved = await from((response, { url }) =>
    url === "/new" ? response.end("here") : response.writeHead(302, { location: "/new" }).end(),
  );
  expect(await text(moved.body)).toBe("here");
  expect(await from((response) => response.writeHead(302, { location: "/again" }).end())).toMatchObject({ ok: false });
});

test("a file past the limit is refused by its length, or else cut off", async () => {
  const declared = await from((response) =>
    response.writeHead(200, { "content-length": MAX_FILE_BYTES + 1 }).write("x"),
  );
  expect(declared).toMatchObject({ tooLarge: true, reason: expect.stringContaining("20 MiB") });
  const packed = gzipSync(Buffer.alloc(MAX_FILE_BYTES + 1));
  const hidden = await from((response) => response.writeHead(200, { "content-encoding": "gzip" }).end(packed));
  await expect(buffer(hidden.body)).rejects.toThrow("size limit");
});

test("a failure quotes neither the address nor the answer", async () => {
  for (const answer of [(response) => response.writeHead(403).end("the-secret"), (response) => response.destroy()])
    expect(await from(answer)).toMatchObject({ ok: false, reason: expect.not.stringContaining("the-secret") });
});

test("Telegram's kinds of file are each read once, and a sticker is none", () => {
  const ids = (message) => telegramFiles.readFiles(message)?.map(({ id, name }) => `${id} ${name}`);
  expect(ids({ photo: [{ file_id: "small" }, { file_id: "large" }] })).toEqual(["large photo.jpg"]);
  expect(ids({ animation: { file_id: "a" }, document: { file_id: "a" } })).toEqual(["a animation.mp4"]);
  expect(ids({ voice: { file_id: "v" } })).toEqual(["v voice.ogg"]);
  const collage = { type: "collage", blocks: [{ type: "photo", photo: [{ file_id: "p" }] }] };
  expect(ids({ rich_message: { blocks: [collage] } })).toEqual(["p photo.jpg"]);
  expect(ids({ sticker: { file_id: "s" } })).toBeUndefined();
});

test("Telegram's refusals are told apart", async () => {
  const telegram = await closing(FakeTelegram.start());
  const open = (id) => telegramFiles.openFile(telegram.settings, { id }, never());
  expect(await open("F9")).toMatchObject({ kind: "gone" });
  expect(await open(telegram.addFile(Buffer.alloc(MAX_FILE_BYTES + 1)).file_id)).toMatchObject({ tooLarge: true });
});

test("Slack's token goes only to a file that Slack keeps, and its sign-in page is not taken for the file", async () => {
  const slack = await closing(FakeSlack.start());
  const asked = [];
  const other = await closing(listen((request, response) => asked.push(request.url) && response.end()));
  const open = (file) => slackFiles.openFile(slack.settings, slackFiles.readFiles({ files: [file] })[0], never());
  const file = slack.addFile("a.txt", "text/plain", "words");
  expect(await text((await open({ id: file.id, file_access: "check_file_info" })).body)).toBe("words");
  const external = slack.addFile("doc", "text/plain", "", {
    is_external: true,
    url_private: `${slack.settings.apiRoot}/auth.test`,
  });
  expect(await open(external)).toMatchObject({ reason: expect.stringContaining("outside Slack") });
  expect(await open({ ...file, url_private: other.url })).toMatchObject({ ok: false });
  expect({ asked, methods: slack.calls.map(({ method }) => method) }).toEqual({
    asked: [],
    methods: ["files.info", "files.info"],
  });
  slack.scopes.delete("files:read");
  expect(await open(file)).toMatchObject({ reason: expect.stringContaining("files:read") });
});
