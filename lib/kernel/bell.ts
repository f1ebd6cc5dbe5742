/** Lets a loop sleep until something happens. A ring that comes while it is awake ends its next sleep. */
export class Bell {
  private rung = false;
  private wakeSleeper = () => {};

  readonly ring = (): void => {
    this.rung = true;
    this.wakeSleeper();
  };

  async sleep(limitMs: number): Promise<void> {
    if (!this.rung) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.wakeSleeper = resolve;
        timer = setTimeout(resolve, limitMs);
      });
      clearTimeout(timer);
    }
    this.rung = false;
  }
}
