import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useKeys } from "../state/keys.js";
import type { Params } from "../state/route.js";
import { Button } from "../ui/button.js";
import { Form, optionsOf } from "../ui/form.js";
import { Icon } from "../ui/icon.js";

const MODES = {
  text: { title: "Description", example: "a red bus in the rain", most: 500 },
  tags: { title: "Tags", example: "dog and not beach", most: 2000 },
};
type Mode = keyof typeof MODES;

interface Props {
  params: Params;
  /** Takes the parts of the search that change. */
  onSearch: (changes: Params) => void;
}

export function SearchBar({ params, onSearch }: Props) {
  const [mode, setMode] = useState<Mode>("text");
  const [text, setText] = useState("");
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => setText(params[mode] ?? ""), [params[mode]]);
  useKeys({ "/": params.photo ? undefined : () => input.current?.select() });
  const search = (typed: string) => onSearch({ [mode]: typed.trim(), ...(mode === "text" && { like: undefined }) });
  return (
    <search class="grow">
      <Form class="search" onSubmit={() => search(text)}>
        <select
          aria-label="Search by"
          value={mode}
          onChange={({ currentTarget }) => setMode(currentTarget.value as Mode)}
        >
          {optionsOf(MODES)}
        </select>
        <input
          ref={input}
          type="search"
          aria-label="Search"
          placeholder={MODES[mode].example}
          maxLength={MODES[mode].most}
          autoCapitalize="off"
          value={text}
          onInput={({ currentTarget: { value } }) => {
            setText(value);
            if (!value && params[mode]) search("");
          }}
        />
        <Button submit kind="quiet" icon="search" label="Find photos" />
      </Form>
    </search>
  );
}

/** The parts of the present search, each of which can be taken away. */
export function Filters({ params: { tags, text, like }, onSearch }: Props) {
  const parts = {
    tags: tags && `Tagged ${tags}`,
    text: text && `Best fit to “${text}”`,
    like: like && "Most alike first",
  };
  return (
    <>
      {Object.entries(parts).map(
        ([part, label]) =>
          label && (
            <button key={part} type="button" class="chip" onClick={() => onSearch({ [part]: undefined })}>
              <span class="unseen">Remove: </span>
              <span class="clipped">{label}</span>
              <Icon name="close" />
            </button>
          ),
      )}
    </>
  );
}
