// Paints the scenes that Python sends, and sends back the pointer and the keys. Lengths are in mm.
// Between two scenes the robots glide, so that a few scenes a second still look smooth.
const ARROWS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];
const OWN_KEYS = "input, textarea, select, [role=tab], [role=slider], .q-menu, .q-dialog";

export default {
  template: `<div><canvas ref="canvas" tabindex="0" role="application" :aria-label="label"></canvas></div>`,
  props: { label: String },
  mounted() {
    this.canvas = this.$refs.canvas;
    this.held = new Set();
    this.poses = [];
    new ResizeObserver(() => this.resize()).observe(this.$el);
    this.listenToPointer();
    this.listenToKeys();
  },
  methods: {
    async setFloor(source, width, height) {
      const floor = (this.coming = Object.assign(new Image(), { src: source }));
      await floor.decode();
      if (floor !== this.coming) return;
      this.floor = { image: floor, width, height };
      this.resize();
    },
    show(scene) {
      const goals = scene.robots.map((robot) => robot.pose);
      if (!scene.glide || String(goals) !== String(this.goals)) {
        const glides = scene.glide && this.poses.length === goals.length;
        this.behind = glides ? this.scene : scene; // a trail must not run ahead of its robot
        this.starts = glides ? this.poses : goals;
        this.since = performance.now();
      }
      Object.assign(this, { scene, goals });
      this.askForFrame();
    },
    resize() {
      if (!this.floor) return;
      const { width, height, image } = this.floor;
      const fit = Math.min(this.$el.clientWidth / width, this.$el.clientHeight / height);
      Object.assign(this.canvas.style, { width: `${width * fit}px`, height: `${height * fit}px` });
      this.scale = fit * devicePixelRatio;
      const size = [Math.max(1, width * this.scale), Math.max(1, height * this.scale)];
      [this.canvas.width, this.canvas.height] = size;
      this.scaled = new OffscreenCanvas(...size);
      const pen = Object.assign(this.scaled.getContext("2d"), { imageSmoothingQuality: "high" });
      pen.drawImage(image, 0, 0, ...size);
      this.askForFrame();
    },
    askForFrame() {
      this.frame ??= requestAnimationFrame(() => {
        this.frame = null;
        if (this.scene && this.floor) this.paint();
      });
    },
    paint() {
      const { scene, starts, goals } = this;
      const share = scene.glide ? Math.min(1, (performance.now() - this.since) / scene.glide) : 1;
      this.poses = goals.map(([x, y, heading], n) => {
        const [x0, y0, heading0] = starts[n];
        const turn = Math.atan2(Math.sin(heading - heading0), Math.cos(heading - heading0));
        return [x0 + share * (x - x0), y0 + share * (y - y0), heading0 + share * turn];
      });
      const pen = Object.assign(this.canvas.getContext("2d"), { lineJoin: "round", lineCap: "round" });
      pen.resetTransform();
      pen.drawImage(this.scaled, 0, 0);
      pen.scale(this.scale, this.scale);
      this.paintShapes(pen, (share < 1 ? this.behind : scene).under);
      this.poses.forEach(([x, y, heading], n) => {
        pen.save();
        pen.translate(x, y);
        pen.rotate(-heading);
        this.paintShapes(pen, scene.robots[n].shapes);
        pen.restore();
      });
      this.paintShapes(pen, scene.over);
      this.canvas.style.cursor = scene.cursor;
      if (share < 1) this.askForFrame();
    },
    paintShapes(pen, shapes) {
      for (const [outline, colour, lineWidth] of shapes) {
        Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth });
        pen[lineWidth ? "stroke" : "fill"](new Path2D(outline));
      }
    },
    listenToPointer() {
      const phases = { pointerdown: "press", pointermove: "move", pointerup: "release" };
      for (const [name, phase] of Object.entries({ ...phases, pointerleave: "leave" })) {
        this.canvas.addEventListener(name, (event) => {
          if (!this.floor || event.button > 0) return;
          if (phase === "press") this.canvas.setPointerCapture(event.pointerId);
          const mm = this.floor.width / this.canvas.clientWidth;
          this.$emit("pointer", [phase, event.offsetX * mm, event.offsetY * mm]);
        });
      }
    },
    listenToKeys() {
      const tell = () => this.$emit("arrows", [...this.held]);
      addEventListener("keydown", (event) => {
        if (!this.scene || event.target.closest?.(OWN_KEYS) || event.altKey) return;
        const held = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (event.shiftKey ? "Shift+" : "");
        const name = held + (event.key.length === 1 ? event.key.toLowerCase() : event.key);
        const isOurs = event.target === this.canvas || event.target === document.body;
        if (this.scene.keys.includes(name)) {
          if (!isOurs && held !== "Ctrl+" && !ARROWS.includes(name)) return;
          this.$emit("shortcut", name);
        } else if (ARROWS.includes(name) && (isOurs || this.scene.byHand) && !this.scene.isRewound) {
          if (this.held.size < this.held.add(name).size) tell();
        } else return;
        event.preventDefault();
      });
      addEventListener("keyup", (event) => this.held.delete(event.key) && tell());
      addEventListener("blur", () => this.held.size && (this.held.clear(), tell()));
    },
  },
};
