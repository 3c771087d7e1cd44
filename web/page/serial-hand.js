// A `custom` hand on Web Serial, which is sent the bytes of examples/servo_hand/roshambot.toml.

// Opening the port restarts an Arduino, whose bootloader must hear nothing.
const BOOT_MS = 2000;
// Some servos hold a fist without pulses, so a hand gets this long to open before it relaxes.
const OPENING_MS = 500;

export class SerialHand {
  #onChange;
  #bytes;
  #port = null;
  #writer = null;
  #isBusy = false;
  #isReady = false;
  #isWriting = false;
  #timer;
  // What has not been written yet. Newest wins, and a pose goes first.
  #owed = { pose: null, wrist: null };
  #wrist = "down";
  isStopped = false;
  // The word for what the owner should know, or null.
  note = null;

  constructor(onChange) {
    this.#onChange = onChange;
    // Nobody can press Stop on a page that is out of sight.
    document.addEventListener("visibilitychange", () => document.hidden && this.#relax());
    addEventListener("pagehide", () => this.#relax());
  }

  get isOpen() {
    return this.#writer !== null;
  }

  async open() {
    if (this.#isBusy) return;
    this.#isBusy = true;
    try {
      const port = await navigator.serial.requestPort();
      this.#bytes = await (await fetch(new URL("hand.json", import.meta.url))).json();
      await port.open({ baudRate: this.#bytes.baud });
      this.#port = port;
      this.#writer = port.writable.getWriter();
      port.ondisconnect = () => this.#port === port && this.#release("hand_lost");
      this.#timer = setTimeout(() => {
        this.#isReady = true;
        this.#tell(this.isStopped ? "hand_stopped" : "hand_open");
      }, BOOT_MS);
      this.#tell("hand_starting");
    } catch (error) {
      // That is also what a closed chooser gives.
      this.#tell(error.name === "NotFoundError" ? null : "hand_unopened");
    }
    this.#isBusy = false;
  }

  close() {
    this.#relax();
    return this.#release(null);
  }

  show(pose) {
    if (!this.#mayMove()) return;
    clearTimeout(this.#timer);
    if (pose === "rest") {
      this.moveWrist("down");
      this.#timer = setTimeout(() => this.#relax(), OPENING_MS);
    }
    this.#owe({ pose });
  }

  moveWrist(to) {
    if (!this.#mayMove() || to === this.#wrist) return;
    this.#wrist = to;
    this.#owe({ wrist: to });
  }

  // For when play breaks off.
  rest() {
    this.show("rest");
  }

  // It holds until `resume`, on any port.
  stop() {
    if (!this.isOpen) return;
    this.isStopped = true;
    this.#relax();
    this.#tell(this.#isReady ? "hand_stopped" : this.note);
  }

  // The hand keeps still until the next pose.
  resume() {
    this.isStopped = false;
    this.#tell(this.#isReady ? "hand_open" : this.note);
  }

  #mayMove() {
    return this.#isReady && !this.isStopped && !document.hidden;
  }

  // It is queued at once, and is then the last thing written.
  #relax() {
    if (!this.#isReady) return;
    clearTimeout(this.#timer);
    this.#forgetMoves();
    this.#write("relax");
  }

  // A limp wrist hangs down, so its next lift is news.
  #forgetMoves() {
    this.#owed = { pose: null, wrist: null };
    this.#wrist = "down";
  }

  async #owe(moves) {
    Object.assign(this.#owed, moves);
    if (this.#isWriting) return;
    this.#isWriting = true;
    for (let part; (part = ["pose", "wrist"].find((part) => this.#owed[part])); ) {
      const name = this.#owed[part];
      this.#owed[part] = null;
      await this.#write(name);
    }
    this.#isWriting = false;
  }

  async #write(name) {
    const writer = this.#writer;
    await writer?.write(new TextEncoder().encode(this.#bytes[name])).catch(() => writer === this.#writer && this.#release("hand_lost"));
  }

  async #release(note) {
    const [port, writer] = [this.#port, this.#writer];
    clearTimeout(this.#timer);
    this.#port = this.#writer = null;
    this.#isReady = false;
    this.#forgetMoves();
    this.#tell(note);
    // A port that has gone refuses both.
    await writer.close().catch(console.warn);
    writer.releaseLock();
    await port.close().catch(console.warn);
  }

  #tell(note) {
    this.note = note;
    this.#onChange();
  }
}
