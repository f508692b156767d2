import type { JSX } from "preact";
import type { Measure } from "../../protocols/records/measures.ts";
import type { Output } from "../operations/catalogue.ts";
import { linkTo } from "./components.tsx";

export type AgentRecord = Output<"report">["agents"][number];
export type Counts = AgentRecord["trend"][number];

export interface Figure {
  readonly name: string;
  readonly title: string;
  /** What went well or is neither good nor bad, and what went badly. A figure with both is shown as a share. */
  readonly good?: Measure;
  readonly bad?: Measure;
}

export const FIGURES: readonly [Figure, ...Figure[]] = [
  { name: "done", title: "Done", good: "done" },
  { name: "responses", title: "Answered on time", good: "onTime", bad: "late" },
  { name: "breaches", title: "Limits missed", bad: "breaches" },
  { name: "stalls", title: "Stalls", bad: "stalls" },
  { name: "standups", title: "Standups kept", good: "standupsKept", bad: "standupsMissed" },
  { name: "pages", title: "Pages caused", bad: "pages" },
  { name: "turns", title: "Turns", good: "turns" },
  { name: "tokens", title: "Tokens", good: "tokens" },
];

export const measuresOf = ({ good, bad }: Figure): Measure[] => [good, bad].filter((each) => each !== undefined);

export const sumOf = (figure: Figure, counts: Counts): number =>
  measuresOf(figure).reduce((sum, measure) => sum + counts[measure], 0);

export const formatCount = (count: number): string =>
  count.toLocaleString("en", count >= 100_000 ? { notation: "compact", maximumSignificantDigits: 3 } : {});

/** Such as `12`, or `11 of 12`. */
export function formatFigure(figure: Figure, counts: Counts): string {
  const sum = formatCount(sumOf(figure, counts));
  // Only some runtimes report these, so none does not mean that none was spent.
  if (sum === "0" && (figure.good === "turns" || figure.good === "tokens")) return "–";
  return figure.good && figure.bad && sum !== "0" ? `${formatCount(counts[figure.good])} of ${sum}` : sum;
}

/** Whose entries, and from when. */
export type Scope = { readonly [Key in "agent" | "priority" | "since" | "until"]?: string | undefined };

/** The address of what lies behind a figure. */
export const linkToEntries = (figure: string, scope: Scope): string => linkTo("report", figure, scope);

/** An agent's figures, each a link to what lies behind it. */
export function Figures({ counts, scope }: { counts: Counts; scope: Scope }): JSX.Element {
  return (
    <ul class="figures">
      {FIGURES.map((figure) => (
        <li key={figure.name}>
          <a href={linkToEntries(figure.name, scope)}>
            <span>{figure.title}</span>{" "}
            <strong
              class={sumOf(figure, counts) === 0 ? "plain" : figure.bad && counts[figure.bad] > 0 ? "warn" : undefined}
            >
              {formatFigure(figure, counts)}
            </strong>
          </a>
        </li>
      ))}
    </ul>
  );
}
