import fc from "fast-check";
import { expect, test } from "vitest";
import { Pages } from "./pages.js";

const turn = () => new Promise((resolve) => setImmediate(resolve));

/** Its replies are made when asked for, and arrive when `answer` is called. */
function slowServer(length) {
  const server = { list: Array.from({ length }, (_, at) => at), asked: 0, replies: [] };
  const pages = new Pages(async (offset, limit) => {
    await null;
    const reply = { total: server.list.length, items: server.list.slice(offset, offset + limit) };
    server.asked++;
    await new Promise((resolve) => server.replies.push(resolve));
    return reply;
  });
  const answer = async () => {
    await turn();
    server.replies.shift()?.();
    await turn();
  };
  return { server, pages, answer };
}

test("whenever replies arrive, the removed never return, and the screen ends as the server's list", async () => {
  const step = fc.tuple(fc.constantFrom("scroll", "remove", "refresh", "answer", "answer"), fc.nat(300));
  const property = fc.asyncProperty(fc.array(step, { maxLength: 25, size: "max" }), async (steps) => {
    const { server, pages, answer } = slowServer(400);
    let start = 0;
    const screen = () => Array.from({ length: 30 }, (_, at) => pages.at(start + at));
    pages.show(0, 30);
    for (const [action, number] of steps) {
      const chosen = screen()[number % 30];
      if (action === "scroll") start = number;
      if (action === "refresh") pages.refresh();
      if (action === "answer") await answer();
      if (action === "remove" && chosen !== undefined) {
        server.list = server.list.filter((item) => item !== chosen);
        pages.remove((item) => item === chosen, 1);
      }
      pages.show(start, start + 30);
      expect(screen().filter((item) => item !== undefined && !server.list.includes(item))).toEqual([]);
    }
    for (let round = 0; round < 6; round++) await answer();
    expect(screen()).toEqual(server.list.slice(start, start + 30));
    expect(pages.total).toBe(server.list.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("dragging through 100,000 items asks only for where it starts and stops, and keeps only the latter", async () => {
  const { server, pages, answer } = slowServer(100_000);
  for (let start = 0; start <= 99_900; start += 300) pages.show(start, start + 40);
  for (let round = 0; round < 4; round++) await answer();
  expect([server.asked, pages.at(0), pages.at(99_939)]).toEqual([2, undefined, 99_939]);
});
