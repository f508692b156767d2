import { listen, sendJson } from "./loopback.ts";

interface Alert {
  status: "triggered" | "acknowledged" | "resolved";
  readonly key: string;
  readonly summary: string;
  readonly severity: string;
}

/**
 * PagerDuty's Events API v2. Only a trigger that opens a new alert notifies anybody: one on an open or acknowledged alert
 * is accepted and only logged. An acknowledgement or resolution of no open alert is accepted and dropped.
 */
export async function startPagerDuty() {
  /** Each alert ever opened, which is also each time that a phone rang. */
  const alerts: Alert[] = [];
  /** How many more events it takes before it answers 429. */
  const limit = { remaining: Number.POSITIVE_INFINITY };
  const { url, close } = await listen((request, response, body) => {
    const { routing_key, event_action: action, dedup_key: key, payload } = JSON.parse(body);
    const complete = action !== "trigger" || (payload?.summary?.length <= 1024 && payload.source && payload.severity);
    if (request.url !== "/v2/enqueue" || !routing_key || !(key?.length <= 255) || !complete)
      return sendJson(response, 400, { status: "invalid event" });
    if (limit.remaining-- <= 0) return sendJson(response, 429, { status: "throttle event" });
    const alert = alerts.find((each) => each.key === key && each.status !== "resolved");
    if (action === "trigger" && !alert)
      alerts.push({ status: "triggered", key, summary: payload.summary, severity: payload.severity });
    if (action !== "trigger" && alert) alert.status = action === "resolve" ? "resolved" : "acknowledged";
    sendJson(response, 202, { status: "success", dedup_key: key });
  });
  return { url, alerts, limit, close };
}
