/** Running totals since the process started. They are plain numbers, so that counting costs a batch nothing. */
export class EngineCounters {
  commits = 0;
  commitMs = 0;
  deadlines = 0;
  /** The sum of how long after its time each deadline fired. */
  latenessMs = 0;
  /** The deadlines that fired over a second late. */
  lateDeadlines = 0;

  recordCommit(tookMs: number): void {
    this.commits++;
    this.commitMs += tookMs;
  }

  recordDeadline(lateMs: number): void {
    this.deadlines++;
    this.latenessMs += lateMs;
    if (lateMs > 1000) this.lateDeadlines++;
  }
}
