import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Output } from "../operations/catalogue.ts";
import { type Action, callApi, useAction, usePolling } from "./api.ts";
import { Button, IdLink, Loading, Panel } from "./components.tsx";
import { ConfirmButton } from "./confirm-button.tsx";
import { PageButtons, usePages } from "./pages.tsx";
import { Ago } from "./time.tsx";

const PAGE = 20;

const deliveries = (count: number): string =>
  `${count.toLocaleString("en")} ${count === 1 ? "delivery" : "deliveries"}`;

const MOST_IDS = 1000;

const restorer =
  (ids: readonly string[]): Action =>
  async () => {
    let count = 0;
    for (let at = 0; at < ids.length; at += MOST_IDS)
      count += (await callApi("restore", { ids: ids.slice(at, at + MOST_IDS) })).count;
    return `Put back ${deliveries(count)}.`;
  };

async function listIds(after?: string): Promise<string[]> {
  const { deliveries: page, next } = await callApi("undeliverable", { limit: MOST_IDS, after });
  return [...page.map(({ id }) => id), ...(next ? await listIds(next) : [])];
}

const dismissAll: Action = async () => {
  const undo = restorer(await listIds());
  return { text: `Dismissed ${deliveries((await callApi("dismissAll", {})).count)}.`, undo };
};

function DeliveryRow({ delivery }: { delivery: Output<"retry"> }): JSX.Element {
  const { id, kind, destination, reason, text, failedAt, about } = delivery;
  const act = useAction();
  const retry: Action = () => callApi("retry", { id }).then(() => "Trying again.");
  const dismiss: Action = () => callApi("dismiss", { id }).then(() => ({ text: "Dismissed.", undo: restorer([id]) }));
  return (
    <article class="row">
      <div>
        <h3>
          A {kind} for {destination}
        </h3>
        <p class="meta">
          <span class="bad">{reason}</span> <Ago at={failedAt} />
          {about
            .filter((each) => /^[TIRM]\d+$/.test(each))
            .slice(0, 3)
            .map((each) => (
              <IdLink key={each} id={each} />
            ))}
        </p>
        {text && <p class="detail clamped">{text}</p>}
      </div>
      <div class="actions">
        <Button label="Retry" onClick={() => act(retry)} />
        <Button class="quiet" label="Dismiss" onClick={() => act(dismiss)} />
      </div>
    </article>
  );
}

export function UndeliverablePanel({ count }: { count: number }): JSX.Element {
  const pages = usePages<string>();
  const { data, error } = usePolling("undeliverable", { limit: PAGE, after: pages.cursor });
  const act = useAction();
  useEffect(() => {
    if (data?.deliveries.length === 0) pages.back();
  }, [data]);
  const retryAll = async (): Promise<string> => `Trying ${deliveries((await callApi("retryAll", {})).count)} again.`;
  return (
    <Panel title="Undeliverable" count={count} whenGone="No failed delivery is left.">
      {count > 1 && (
        <div class="actions filters">
          <Button label="Retry all" onClick={() => act(retryAll)} />
          <ConfirmButton label="Dismiss all" question={`Give up all ${deliveries(count)}?`} action={dismissAll} />
        </div>
      )}
      {data?.deliveries.map((delivery) => (
        <DeliveryRow key={delivery.id} delivery={delivery} />
      ))}
      {!data && <Loading error={error} />}
      <PageButtons pages={pages} next={data?.next} />
    </Panel>
  );
}
