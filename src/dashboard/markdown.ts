import MarkdownIt from "markdown-it";
import { linkTo } from "./components.tsx";

// HTML in a note stays text, and an image is left as a link, so that reading a note fetches nothing.
const markdown = new MarkdownIt({ html: false, linkify: true }).disable("image");

/** A relative link leads to another note, and any other to a new tab. */
function attributesOf(href: string, path: string): [string, string][] {
  if (/^(?:[a-z][\w+.-]*:|\/\/)/i.test(href))
    return Object.entries({ href, target: "_blank", rel: "noopener noreferrer" });
  const target = new URL(href, `note:/${path.split("/").map(encodeURIComponent).join("/")}`).pathname.slice(1);
  return [["href", linkTo("notes", markdown.utils.lib.mdurl.decode(target))]];
}

/** The note at `path` as HTML that is safe to show. */
export function renderNote(text: string, path: string): string {
  const blocks = markdown.parse(text, {});
  for (const token of blocks.flatMap((block) => [block, ...(block.children ?? [])])) {
    if (token.type === "link_open") token.attrs = attributesOf(String(token.attrGet("href")), path);
    // A column's alignment comes as a style attribute, which the Content-Security-Policy forbids.
    const style = token.attrGet("style");
    if (style) token.attrs = [["class", String(style).replace("text-align:", "align-")]];
  }
  return markdown.renderer.render(blocks, markdown.options, {});
}
