import type { ComponentChildren, JSX } from "preact";
import { type DashboardAddress, formatAddress } from "../../protocols/core/dashboard-address.ts";
import type { Output } from "../operations/catalogue.ts";
import { setDraft, useDraft } from "./drafts.ts";
import { Observable } from "./observable.ts";

export type Overview = Output<"overview">;
export type Tone = "good" | "warn" | "bad" | "plain";

/** The id whose journal is open. */
export const inspectedId = new Observable<string | undefined>(undefined);

/** The address of a screen, or of one thing in it. `params` holds its filters, and `open` names a drawer. */
export const linkTo = (screen: string, thing = "", params: DashboardAddress["params"] = {}): string =>
  formatAddress({ screen, thing, params });

interface PanelProps {
  readonly title: string;
  readonly count?: number | undefined;
  readonly aside?: ComponentChildren;
  /** What is said in its place, if it goes while a hand is on it. */
  readonly whenGone?: string;
  readonly children: ComponentChildren;
}

export function Panel({ title, count, aside, whenGone = "", children }: PanelProps): JSX.Element {
  return (
    <section class="panel" aria-label={title} data-when-gone={whenGone}>
      <header>
        <h2>
          {title} {count ? <span class="count">{count.toLocaleString("en")}</span> : null}
        </h2>
        {aside && <div class="aside">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

export const Empty = ({ children }: { children: ComponentChildren }): JSX.Element => <p class="empty">{children}</p>;

export const Loading = ({ error }: { error: Error | undefined }): JSX.Element => (
  <Empty>{error?.message ?? "Loading…"}</Empty>
);

export const Badge = ({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }): JSX.Element => (
  <span class={`tag ${tone}`}>{children}</span>
);

export const Priority = ({ of }: { of: string }): JSX.Element => (
  <Badge tone={of === "P1" ? "bad" : of === "P2" ? "warn" : "plain"}>{of}</Badge>
);

interface ButtonProps {
  readonly label: string;
  readonly class?: string;
  onClick(): void;
}

/** A button that does not submit its form. */
export function Button({ label, ...rest }: ButtonProps): JSX.Element {
  return (
    <button type="button" {...rest}>
      {label}
    </button>
  );
}

/** An id, or a name for it, that opens its journal. */
export function IdLink({ id, children }: { id: string; children?: ComponentChildren }): JSX.Element {
  return (
    <button type="button" class={children ? "link" : "link id"} onClick={() => inspectedId.set(id)}>
      {children ?? id}
    </button>
  );
}

/** Words in which each id opens its journal. */
export function LinkedText({ text }: { text: string }): JSX.Element {
  return <>{text.split(/\b([TIRM]\d{1,9})\b/).map((part, i) => (i % 2 ? <IdLink key={i} id={part} /> : part))}</>;
}

export function submitHandler(run: () => unknown): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    run();
  };
}

interface DraftBoxProps {
  readonly draft: string;
  readonly label: string;
  readonly placeholder?: string;
  readonly required?: boolean;
}

/** A text box whose text is a draft. Ctrl-Enter submits its form. */
export function DraftBox({ draft, label, ...rest }: DraftBoxProps): JSX.Element {
  return (
    <textarea
      {...rest}
      rows={1}
      aria-label={label}
      value={useDraft(draft) ?? ""}
      onInput={({ currentTarget }) => setDraft(draft, currentTarget.value)}
      onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
        if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
      }}
    />
  );
}

interface SelectProps {
  readonly label: string;
  /** What the empty value is called, if it can be chosen. */
  readonly none?: string | undefined;
  readonly options: readonly string[];
  readonly value: string;
  onChoose(value: string): void;
}

export function Select({ label, none, options, value, onChoose }: SelectProps): JSX.Element {
  return (
    <select aria-label={label} value={value} onChange={({ currentTarget }) => onChoose(currentTarget.value)}>
      {none && <option value="">{none}</option>}
      {options.map((option) => (
        <option key={option}>{option}</option>
      ))}
    </select>
  );
}

/** A list of links beside what one of them shows. */
export function SplitView({ list, children }: { list: ComponentChildren; children: ComponentChildren }): JSX.Element {
  return (
    <div class="split">
      <div>{list}</div>
      <div>{children}</div>
    </div>
  );
}

type ListLinkProps = { href: string; current: boolean; children: ComponentChildren };

export function ListLink({ href, current, children }: ListLinkProps): JSX.Element {
  return (
    <a class="pick" href={href} aria-current={current}>
      {children}
    </a>
  );
}

interface SearchProps {
  readonly label: string;
  readonly placeholder: string;
  readonly value: string;
  onType(value: string): void;
}

export function SearchBox({ label, placeholder, value, onType }: SearchProps): JSX.Element {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={placeholder}
      maxLength={200}
      value={value}
      onInput={({ currentTarget }) => onType(currentTarget.value)}
    />
  );
}
