/** What Discord's client shows for some content, after the rules of its parser: the first to match at a place wins. */
export function renderAsDiscord(content: string): { text: string; styled: string[] } {
  let text = "";
  const styled: string[] = [];
  for (let at = 0; at < content.length; ) {
    const rest = content.slice(at);
    const opensLine = /(^|\n) *$/.test(content.slice(0, at));
    const plain = /^\\([^0-9A-Za-z\s])|^(https?:\/\/[^\s<]+[^<.,:;"')\]\s])/.exec(rest);
    const code = /^```(?:[\w+#.-]*\n)?([\s\S]+?)\n?```|^`` ?([\s\S]*?[^`]) ?``(?!`)|^`([^`]+)`(?!`)/.exec(rest);
    const style =
      (opensLine && /^(?:>>>|>|#{1,3}|-#|[-*]|\d+\.) +([^\n]+)/.exec(rest)) ||
      /^\*\*((?:\\[\s\S]|[^\\])+?)\*\*(?!\*)|^__((?:\\[\s\S]|[^\\])+?)__(?!_)/.exec(rest) ||
      /^\*(?=\S)((?:\\[\s\S]|[^\\*])*?(?:\\[\s\S]|[^\\*\s]))\*|^_((?:\\[\s\S]|[^\\_])+?)_\b/.exec(rest) ||
      /^~~([\s\S]+?)~~|^\|\|([\s\S]+?)\|\||^\[([^\]]+)\]\([^)\s]+\)/.exec(rest) ||
      /^<(t:\d+(?::\w)?|(?:@[!&]?|#|a?:\w+:)\d+|https?:\/[^\s>]+)>/.exec(rest);
    const match = plain || code || style;
    const inner = match?.slice(1).find((group) => group !== undefined) ?? (rest[0] as string);
    const piece = match && match === style ? renderAsDiscord(inner).text : inner;
    if (match && !plain) styled.push(piece);
    text += piece;
    at += match?.[0].length ?? 1;
  }
  return { text, styled };
}
