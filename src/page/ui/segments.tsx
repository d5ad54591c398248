interface Props {
  label: string;
  links: readonly { title: string; href: string; isCurrent: boolean }[];
}

/** Links to the parts of a view. */
export function Segments({ label, links }: Props) {
  return (
    <nav class="segments" aria-label={label}>
      {links.map(({ title, href, isCurrent }) => (
        <a key={title} href={href} aria-current={isCurrent || undefined}>
          {title}
        </a>
      ))}
    </nav>
  );
}
