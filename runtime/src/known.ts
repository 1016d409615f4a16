/** Promises, JSON and printing look for these on any object. */
export const PROBED = new Set(["then", "toJSON", "inspect", "__esModule", "cause", "nodeName"]);

/** Answers a name that the object lacks with those that it has. */
export function withKnownNames<T extends object>(name: string, object: T): T {
  return new Proxy(object, {
    get(target, key, proxy): unknown {
      if (key in target || typeof key === "symbol" || PROBED.has(key)) return Reflect.get(target, key);
      if (key === "default") return proxy;
      throw new TypeError(`${name}.${key} doesn't exist here. There is: ${Object.keys(target).join(", ")}`);
    },
  });
}
