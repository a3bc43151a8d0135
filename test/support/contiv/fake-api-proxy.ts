// FAKE of Contiv's API proxy, for tests only: its two built-in users, the login, and the route that changes a user.
import { randomUUID } from "node:crypto";

interface User {
  username?: string;
  password?: string;
  disable?: boolean;
}

export class FakeApiProxy {
  private readonly users = new Map<string, User>(["admin", "ops"].map((name) => [name, { password: name }]));
  private readonly adminToken = randomUUID();

  handle(method: string, path: string, body: unknown, token: unknown): [status: number, body: unknown] {
    const route = `${method} ${path.replace("/api/v1/auth_proxy", "")}`;
    if (route === "GET /version/") return [200, { version: "fake" }];
    const { username = "", password, disable } = (body ?? {}) as User;
    if (route === "POST /login/") {
      const user = this.users.get(username);
      if (!user || user.disable || user.password !== password) return [401, { error: "Invalid username/password" }];
      return [200, { token: username === "admin" ? this.adminToken : randomUUID() }];
    }
    const user = this.users.get(/^PATCH \/local_users\/(\w+)\/$/.exec(route)?.[1] ?? "");
    if (!user) return [404, "404 page not found"];
    if (token !== this.adminToken) return [403, { error: "access denied" }];
    Object.assign(user, { disable }, password && { password });
    return [200, {}];
  }
}
