import type { ComponentChildren } from "preact";

/** The page handles what is submitted, so the browser must not send it. */
export function Form({ onSubmit, ...rest }: { class: string; onSubmit: () => void; children: ComponentChildren }) {
  const submit = (event: Event) => {
    event.preventDefault();
    onSubmit();
  };
  return <form {...rest} onSubmit={submit} />;
}

/** A select's options, from their titles by value. */
export function optionsOf(titles: Record<string, string | { title: string }>) {
  return Object.entries(titles).map(([value, named]) => (
    <option key={value} value={value}>
      {typeof named === "string" ? named : named.title}
    </option>
  ));
}
