import { z } from "zod";
import { sendHttp } from "../../http/post.ts";
import { bearerToken, httpUrl, urlSecrets } from "../../http/settings.ts";
import { clipBytes } from "../clip.ts";
import type { Alert, PagerKind } from "../port.ts";

const settings = z.strictObject({
  routingKey: bearerToken.describe("The integration key of an Events API v2 integration."),
  apiRoot: httpUrl.default("https://events.pagerduty.com").describe("In the EU: https://events.eu.pagerduty.com"),
});

const cures = { 400: "Set `routingKey` to the integration key of an Events API v2 integration." };

interface PagerDutyEvent {
  readonly event_action: Alert["action"];
  readonly dedup_key: string;
  readonly payload?: object;
}

function payloadOf({ team, owner, urgent, text, perIncident }: Alert, incident: string): object {
  const own = perIncident?.[incident];
  return {
    summary: clipBytes(own?.headline || text.trim().split("\n")[0] || incident, 1024),
    source: `watchbill/${team}`,
    severity: urgent && own?.urgent !== false ? "critical" : "warning",
    custom_details: { incident, owner, text: clipBytes(text, 64 * 1024) },
  };
}

/**
 * PagerDuty notifies nobody of a trigger on an alert that is open or acknowledged. So each page about an incident is an
 * alert of its own, which takes the place of the one before.
 */
function eventsOf(alert: Alert, incident: string): PagerDutyEvent[] {
  const { action, team, owner, perIncident } = alert;
  const count = perIncident?.[incident]?.pages ?? 1;
  const event = (event_action: Alert["action"], number: number): PagerDutyEvent => ({
    event_action,
    dedup_key: `watchbill/${clipBytes(team, 100)}/${clipBytes(owner, 100)}/${incident}${number > 1 ? `/${number}` : ""}`,
  });
  if (action === "trigger") {
    const trigger = { ...event(action, count), payload: payloadOf(alert, incident) };
    return count > 1 ? [trigger, event("resolve", count - 1)] : [trigger];
  }
  // An earlier alert is still there if the page after it was dropped halfway.
  return Array.from({ length: action === "resolve" ? count : Math.min(count, 2) }, (_, i) => event(action, count - i));
}

export const pagerduty: PagerKind<z.infer<typeof settings>> = {
  type: "pagerduty",
  settings,
  keepsAlertsOpen: true,
  secrets: ({ routingKey, apiRoot }) => [routingKey, ...urlSecrets(apiRoot)],
  async load({ routingKey, apiRoot }) {
    const url = `${apiRoot.replace(/(\/v2\/enqueue)?\/*$/, "")}/v2/enqueue`;
    // A retry goes on from the event that failed, or a page with more events than the rate limit would never end.
    let progress = { key: "", sent: new Set<string>() };
    return {
      async alert(alert, { key }) {
        if (progress.key !== key) progress = { key, sent: new Set() };
        const { sent } = progress;
        // An alert for each incident, so that each can be resolved alone. A test page has none.
        const events = (alert.incidents.length > 0 ? alert.incidents : [key]).flatMap((id) => eventsOf(alert, id));
        const triggersFirst = events.sort((a, b) => Number(!a.payload) - Number(!b.payload));
        for (const event of triggersFirst) {
          const name = `${event.event_action} ${event.dedup_key}`;
          if (sent.has(name)) continue;
          const body = JSON.stringify({ routing_key: routingKey, ...event });
          const result = await sendHttp({ service: "PagerDuty", url, body, cures });
          if (!result.ok) return result;
          sent.add(name);
        }
        sent.clear();
        return { ok: true };
      },
    };
  },
};
