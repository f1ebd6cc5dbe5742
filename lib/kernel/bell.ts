/** Lets a loop sleep until something happens. A ring that comes while it is awake ends its next sleep. */
export class Bell {
  private rung = false;
  private wakeSleeper = () => {};

  readonly ring = (): void => {
    this.rung = true;
    this.wakeSleeper();
  };

  /** Says whether a ring ended it. */
  async sleep(limitMs: number): Promise<boolean> {
    if (!this.rung) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.wakeSleeper = resolve;
        timer = setTimeout(resolve, limitMs);
      });
      clearTimeout(timer);
    }
    const wasRung = this.rung;
    this.rung = false;
    return wasRung;
  }
}
