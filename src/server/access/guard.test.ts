import { expect, test } from "vitest";
import { Guard } from "./guard.js";

const token = "sixteen-or-more-characters";
const guardOf = (options) => new Guard({ host: "127.0.0.1", allowedHosts: [], ...options });

function codeOf(guard, headers, open = false) {
  const request = { headers: { host: "127.0.0.1:8407", ...headers }, socket: {} };
  return guard.check(request, open ? "public" : "guests").then(
    () => "ok",
    ({ code }) => code,
  );
}

test("any address but loopback needs a token that is hard to guess", () => {
  for (const host of ["127.0.0.1", "127.8.8.8", "::1", "localhost"]) expect(() => guardOf({ host })).not.toThrow();
  for (const host of ["0.0.0.0", "0", "::", "192.0.2.1", "nas.example", "127.0.0.1.example"]) {
    expect(() => guardOf({ host }), host).toThrow("needs a token");
    expect(() => guardOf({ host, token })).not.toThrow();
  }
  expect(() => guardOf({ host: "" })).toThrow("not a host's name");
  expect(() => guardOf({ token: "short" })).toThrow("16 or more");
});

test("with no token, only loopback's names and the server's own pages pass", async () => {
  const guard = guardOf({});
  for (const host of ["localhost:9", "LOCALHOST", "[::1]:8407"]) expect(await codeOf(guard, { host }), host).toBe("ok");
  for (const host of ["a.example", "localhost.example", "127.0.0.1.example", "a.example@localhost", "192.0.2.1", ""])
    expect(await codeOf(guard, { host }, true), host).toBe("FORBIDDEN");
  expect(await codeOf(guard, { origin: "http://127.0.0.1:8407", "sec-fetch-site": "same-origin" })).toBe("ok");
  for (const origin of ["null", "", "http://127.0.0.1:9", "http://127.0.0.1", "https://a.example"])
    expect(await codeOf(guard, { origin }), origin).toBe("FORBIDDEN");
  const linked = { "sec-fetch-site": "same-site" };
  expect([await codeOf(guard, linked), await codeOf(guard, linked, true)]).toEqual(["FORBIDDEN", "ok"]);
});

test("with a token, addresses and the allowed names pass, by the token or its cookie", async () => {
  const guard = guardOf({ host: "0.0.0.0", token, allowedHosts: ["Photos.example"] });
  const authorization = `bearer ${token}`;
  for (const host of ["192.0.2.1:8407", "[2001:db8::1]", "photos.example"])
    expect(await codeOf(guard, { host, authorization }), host).toBe("ok");
  expect(await codeOf(guard, { host: "a.example", authorization })).toBe("FORBIDDEN");
  for (const host of ["photos.example", "127.0.0.1:8407"])
    expect(await codeOf(guard, { host, authorization, origin: "https://photos.example" })).toBe("ok");
  expect(await codeOf(guard, { host: "photos.example", authorization, origin: "http://photos.example:9" })).toBe(
    "FORBIDDEN",
  );

  const cookieOf = (from, own = token) => from.cookie({ authorization: `Bearer ${own}` }).split(";")[0];
  expect(await codeOf(guard, { cookie: `theme=dark; ${cookieOf(guard)}` })).toBe("ok");
  expect(guard.cookie({ authorization, origin: "https://photos.example" })).toMatch(
    /HttpOnly; SameSite=Strict; Secure$/,
  );
  for (const headers of [
    {},
    { authorization: `Bearer ${token}x` },
    { cookie: cookieOf(guardOf({ token: `${token}x` }), `${token}x`) },
  ])
    expect(await codeOf(guard, headers)).toBe("UNAUTHORISED");
});
