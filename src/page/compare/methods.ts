import type { Method } from "../../server/schemas/index.js";

export const METHODS: Record<Method, string> = {
  diverse: "Diverse",
  top: "Plain top-k",
  sample: "Diverse, sampled",
  "whole-photo": "Whole photo only",
};

export const methodOf = (name: string | undefined, otherwise: Method) =>
  name && Object.hasOwn(METHODS, name) ? (name as Method) : otherwise;
