import { endpointSecrets, type SignedEndpoint, signedEndpoint } from "../../http/settings.ts";
import type { WakeMethod } from "../port.ts";

export const webhook: WakeMethod<SignedEndpoint> = {
  type: "webhook",
  settings: signedEndpoint,
  perHour: { usual: 60 },
  repeatable: true,
  secrets: endpointSecrets,
  async load(settings) {
    const { signedPostTo } = await import("../../http/signed.ts");
    const send = signedPostTo(settings, "The wake webhook");
    return {
      send: ({ team, agent, about, urgent, text }, { key }) => send(key, "wake", { team, agent, about, urgent, text }),
    };
  },
};
