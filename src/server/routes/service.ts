import { z } from "zod";
import { NOTHING, replies } from "../openapi.js";
import { Health } from "../schemas/common.js";
import type { App, Services } from "../services.js";

export function serviceRoutes(app: App, { guard, metrics }: Services): void {
  app.get(
    "/health",
    {
      config: { access: "public" },
      schema: {
        operationId: "health",
        summary: "Check that it is up",
        security: [],
        response: replies({ 200: Health }),
      },
    },
    async () => ({ status: "ok" as const }),
  );

  const text = { description: "Prometheus's text format.", content: { "text/plain": { schema: z.string() } } };
  app.get(
    "/metrics",
    {
      config: { access: "guests" },
      schema: { operationId: "metrics", summary: "Read the metrics", response: replies({ 200: text }) },
    },
    async (_, reply) => reply.type(metrics.registry.contentType).send(await metrics.registry.metrics()),
  );

  app.post(
    "/api/session",
    {
      schema: { operationId: "session", summary: "Trade the token for a cookie", response: replies({ 204: NOTHING }) },
    },
    async ({ headers }, reply) => {
      const cookie = guard.cookie(headers);
      if (cookie) reply.header("set-cookie", cookie);
      return reply.code(204).send(undefined);
    },
  );

  app.get("/api/openapi.json", { config: { access: "guests" }, schema: { hide: true } }, async () => app.swagger());
}
