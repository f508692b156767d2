const words = (text: string): string[] => text.trim().split(/\s+/);

export const VERBS = words(`renew rotate migrate audit rebuild deploy patch review restore upgrade document benchmark
  archive verify resize refactor translate schedule disable enable compress reindex monitor profile publish validate
  backfill encrypt throttle split merge rename purge replace inspect tune repair sign test import`);

export const THINGS = words(`certificate credentials schema dashboard runbook backups alerts indexes webhooks templates
  invoices quotas snapshots manifests containers secrets firewall cache queue logs metrics traces fixtures changelog
  sitemap thumbnails permissions lockfile pipeline workers replicas redirects cookies sessions licences budgets
  contracts transcripts prompts embeddings forms banners coupons receipts labels tokens volumes buckets routes scripts`);

export const SYSTEMS = words(`billing checkout search gateway payroll storefront warehouse analytics newsletter helpdesk
  onboarding inventory shipping ledger crm wiki scheduler crawler recommender moderation identity telemetry mailer
  catalogue pricing fraud loyalty forum booking payouts reporting intranet chatbot media survey maps returns tax
  partners hiring`);

export const PLACES = words(`staging production canary sandbox frankfurt dublin oregon virginia tokyo sydney mumbai
  london paris toronto seoul singapore ohio stockholm milan zurich osaka jakarta madrid warsaw denver dallas santiago
  lagos nairobi oslo`);

export const ISSUES = [
  "timed out twice overnight",
  "returned 502 for about four minutes",
  "drifted from what the repository says",
  "failed after Tuesday's release",
  "looked fine in the last run, but nobody checked the output",
  "grew by 40% in a week",
  "came up in a complaint from Zoë at the café chain",
  "still points at the old host",
];

export const DEADLINES = ["tomorrow 17:00", "in 6 hours", "in 3 days", "next Friday 3pm", "tomorrow EOD", "2099-03-01"];
