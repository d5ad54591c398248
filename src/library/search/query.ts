import { FewtagsError } from "../../base/errors.js";

export type Query = { term: string } | { not: Query } | { and: Query[] } | { or: Query[] };

const [MAX_LENGTH, MAX_DEPTH] = [2000, 32];
/** No tag is looked for in a longer run of words. */
const MAX_WORDS = 8;
/** Within quotes, a doubled quotation mark stands for itself. */
const TOKEN = /["“”„]((?:[^"“”„]|""|““|””|„„)*)["“”]|[(),]|[^\s(),"“”„]+|\S/g;
const OPERATOR = /^(and|or|not|[(),])$/i;

/**
 * Reads `dog and (beach or lake) and not person`. `not` binds tightest, then `and`, which a comma or a space also
 * means. The longest run of words that `isTag` is one tag, so `black and white` needs no quotes.
 */
export function parseQuery(text: string, isTag: (name: string) => boolean): Query {
  const fail = (problem: string) => new FewtagsError("INVALID_QUERY", `cannot read the query: ${problem}`);
  if (text.length > MAX_LENGTH) throw fail(`it is over the limit of ${MAX_LENGTH} characters`);
  const tokens = [...text.matchAll(TOKEN)].map(([raw, quoted]) => ({ raw, quoted }));
  if (tokens.some(({ raw }) => /^["“”„]$/.test(raw))) throw fail("a quotation mark is not closed");
  let at = 0;
  const sees = (...words: string[]) => words.includes(tokens[at]?.raw.toLowerCase());
  const takes = (...words: string[]) => sees(...words) && ++at > 0;

  function term(): Query {
    const { quoted } = tokens[at];
    if (quoted !== undefined) {
      at++;
      return { term: quoted.replace(/(["“”„])\1/g, "$1") };
    }
    const run = (length: number) => tokens.slice(at, at + length).map(({ raw }) => raw);
    let length = Math.min(MAX_WORDS, tokens.length - at);
    while (length > 0 && !isTag(run(length).join(" "))) length--;
    // An unknown name runs to the next operator.
    const isPlain = (token?: (typeof tokens)[0]) => token && token.quoted === undefined && !OPERATOR.test(token.raw);
    if (length === 0) while (isPlain(tokens[at + length])) length++;
    const words = run(length);
    at += length;
    return { term: words.join(" ") };
  }

  function unary(depth: number): Query {
    if (depth > MAX_DEPTH) throw fail(`nesting is over the limit of ${MAX_DEPTH} levels`);
    if (takes("not")) return { not: unary(depth + 1) };
    if (takes("(")) {
      const inner = either(depth + 1);
      if (!takes(")")) throw fail("a bracket is not closed");
      return inner;
    }
    if (at === tokens.length) throw fail("a tag is missing at its end");
    if (OPERATOR.test(tokens[at].raw)) throw fail(`a tag is missing before "${tokens[at].raw}"`);
    return term();
  }

  function both(depth: number): Query {
    const and = [unary(depth)];
    while (at < tokens.length && !sees("or", ")")) {
      takes(",");
      takes("and");
      and.push(unary(depth));
    }
    return and.length > 1 ? { and } : and[0];
  }

  function either(depth: number): Query {
    const or = [both(depth)];
    while (takes("or")) or.push(both(depth));
    return or.length > 1 ? { or } : or[0];
  }

  const query = either(0);
  if (at < tokens.length) throw fail("a bracket is closed that was not opened");
  return query;
}
