import type { z } from "zod";

export interface Flag {
  help: string;
  /** Such as `<n>`. A switch has none. */
  operand?: string;
  required?: boolean;
  default?: unknown;
}

interface Details<Field> {
  /** How a flag's text is read: as a number, as words between commas, as one more item, or as `from=to`. */
  parser?: "number" | "list" | "repeated" | "pair";
  /** In a config file it starts at that file's folder, and a catalogue stores it as an absolute path. */
  isPath?: boolean;
  flag?: Flag;
  /** The help of `--no-…`. */
  negation?: string;
  apiField?: z.ZodType<Field>;
}

/**
 * The one declaration of an option. Its key in a table is its name in code, in the config file and in the HTTP API,
 * and in kebab case its flag. Start from one of `kinds.ts`; each method returns a changed copy.
 */
export class Option<Value, Field = never> {
  constructor(
    readonly schema: z.ZodType<Value>,
    /** Completes "must be …". */
    readonly expected: string,
    readonly details: Details<Field> = {},
  ) {}

  flag(operand: string, help: string, more?: Pick<Flag, "required" | "default">): Option<Value, Field> {
    return new Option(this.schema, this.expected, { ...this.details, flag: { operand, help, ...more } });
  }

  switch(help: string): Option<Value, Field> {
    return new Option(this.schema, this.expected, { ...this.details, flag: { help } });
  }

  negation(help: string): Option<Value, Field> {
    return new Option(this.schema, this.expected, { ...this.details, negation: help });
  }

  /** Makes it a field of the HTTP API. Give a `schema` where it comes as a query's text, or has a tighter limit there. */
  api<Narrower extends Value = Value>(schema?: z.ZodType<Narrower>): Option<Value, Narrower> {
    const apiField = (schema ?? this.schema) as z.ZodType<Narrower>;
    return new Option(this.schema, this.expected, { ...this.details, apiField });
  }
}

export type OptionTable = Record<string, Option<unknown, unknown>>;

type Values<Table> = { [Name in keyof Table]: Table[Name] extends Option<infer Value, unknown> ? Value : never };
/**
 * The type of a table's options, with their doc comments. A `.d.ts` loses those of a table that is spread in from
 * another file, so a published type names that table too.
 */
export type OptionsOf<Table, Needed extends keyof Table = never> = Partial<Values<Table>> & Pick<Values<Table>, Needed>;

type FieldOf<Declared> = Declared extends Option<unknown, infer Field> ? Field : never;
type ApiFields<Table> = {
  [Name in keyof Table as [FieldOf<Table[Name]>] extends [never] ? never : Name]: z.ZodOptional<
    z.ZodType<FieldOf<Table[Name]>>
  >;
};

/** Those of a table's options that the HTTP API takes, as the shape of a query or a body. */
export function apiFields<Table extends OptionTable>(table: Table): ApiFields<Table> {
  const fields = Object.entries(table).flatMap(([name, { details }]) =>
    details.apiField ? [[name, details.apiField.optional()]] : [],
  );
  return Object.fromEntries(fields);
}

/** In the order of `names`. */
export function pick<Table extends object, Name extends keyof Table>(
  table: Table,
  ...names: Name[]
): Pick<Table, Name> {
  return Object.fromEntries(names.map((name) => [name, table[name]])) as Pick<Table, Name>;
}

export function omit<Table extends object, Name extends keyof Table>(
  table: Table,
  ...names: Name[]
): Omit<Table, Name> {
  const kept = Object.entries(table).filter(([name]) => !names.includes(name as Name));
  return Object.fromEntries(kept) as Omit<Table, Name>;
}
