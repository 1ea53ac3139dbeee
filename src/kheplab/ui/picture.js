// Shows a tree that Python made: [tag, attributes, ...children]. Strings become text, never markup.
// An element's `act` attribute is sent back when it is clicked or changed.
import { h } from "vue";

// Leaving a field sends what was typed into it.
addEventListener("beforeunload", () => document.activeElement?.blur());

export default {
  props: { id: String },
  data: () => ({ tree: null }),
  render() {
    return h("div", { id: this.id }, this.tree ? [this.node(this.tree)] : []);
  },
  methods: {
    show(tree) {
      this.tree = Object.freeze(tree);
    },
    node(tree) {
      if (!Array.isArray(tree)) return String(tree);
      const [tag, { act, value, ...attributes }, ...children] = tree;
      if (tag === "input" || tag === "select") Object.assign(attributes, this.field(act, value));
      else if (act) Object.assign(attributes, this.button(tag, act));
      else if (tag === "option") attributes.value = value;
      return h(tag, attributes, children.map(this.node));
    },
    field(act, value) {
      // A new picture must not wipe what is being typed or dragged.
      const fill = ({ el }) => el.busy || (el.value = value);
      const send = (el) => this.$emit("act", [...act, el.value]);
      return {
        onVnodeMounted: fill,
        onVnodeUpdated: fill,
        onInput: ({ target }) => {
          target.busy = true;
          if (target.type === "range") send(target);
        },
        onChange: ({ target }) => {
          target.busy = false;
          if (target.type !== "range") send(target);
        },
        onBlur: ({ target }) => (target.busy = false),
      };
    },
    button(tag, act) {
      // The second half of a double click would remove the row that has moved up.
      const onClick = (event) => (act[0] === "remove" && event?.detail > 1) || this.$emit("act", act);
      if (tag === "button") return { onClick };
      const onKeydown = (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        onClick();
      };
      return { onClick, onKeydown };
    },
  },
};
