import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

export function RenderedNote({ text, path }: { text: string; path: string }): JSX.Element {
  const [html, setHtml] = useState<string>();
  useEffect(() => {
    // Loaded at the first note, being larger than the rest of the dashboard. Without it, the text is shown as it is.
    import("./markdown.ts").then(({ renderNote }) => setHtml(renderNote(text, path))).catch(() => setHtml(undefined));
  }, [text, path]);
  if (html === undefined) return <p class="prose words">{text}</p>;
  // renderNote escapes every character of the note.
  return <div class="prose" dangerouslySetInnerHTML={{ __html: html }} />;
}
