import type { Control } from "./control.js";
import type { Transform } from "./interpolation.js";
import type { Quat, Vec3 } from "./math.js";
import type { AnySchema, Args, Name, PlayerState, Reply, Schema, State, Values } from "./schema.js";
/**
 * Something in the room: a thing, a player or the room itself. It is the same
 * object for as long as it stays in view, through reconnects too.
 */
export declare class Entity<S extends Schema = AnySchema> {
    #private;
    /** Unique in the room, and never 0. Values of type entity hold it. */
    readonly id: number;
    /** The id of the player who owns it, or 0. */
    get owner(): number;
    /** Its team or its owner's, or 0. */
    get team(): number;
    /** The id of the entity that it is drawn with, or 0. Its position and rotation are in the world all the same. */
    get parent(): number;
    /** Set if it is a player. */
    get player(): PlayerState | undefined;
    /** Whether the server keeps its owner from moving it. Its control or prediction then follows the server. */
    get frozen(): boolean;
    /** Set while this client moves it. */
    get control(): Control | undefined;
    /** Its state as predicted now, set while it takes this client's inputs or is a member of a set. Do not modify it. */
    get predicted(): Readonly<State<S["inputs"][Name<S["inputs"]>]>> | undefined;
    /** Whether it has a place in the world. One that has none is drawn at the origin. */
    get hasTransform(): boolean;
    /** Where to draw it now. The object is reused: copy it to keep it. */
    get position(): Readonly<Vec3>;
    /** Which way to draw it now. The object is reused. */
    get rotation(): Readonly<Quat>;
    /** How big to draw it now. The object is reused. */
    get scale(): Readonly<Vec3>;
    /** The newest transform from the server, with no interpolation. The object is reused. */
    get latest(): Readonly<Transform>;
    /** Returns a property or component, or undefined if it has none. Do not modify the value. */
    get<K extends Name<Values<S>>>(name: K): Values<S>[K] | undefined;
    /** Reports whether it has a property or component. */
    has(name: Name<Values<S>>): boolean;
    /**
     * Asks to change a property. The value shows at once, until the server decides.
     * Returns false, and changes nothing, if the room is not connected or its link is backed up.
     */
    set<K extends S["writable"] & Name<S["props"]>>(name: K, value: S["props"][K]): boolean;
    /** Calls an RPC and resolves with its reply. Rejects if it is refused, or if the link drops first. */
    call<K extends Name<S["rpcs"]>>(name: K, ...args: Args<S["rpcs"][K]>): Promise<Reply<S["rpcs"][K]>>;
    /** Calls an RPC and asks for no reply. Returns false if the room is not connected or its link is backed up. */
    send<K extends Name<S["rpcs"]>>(name: K, ...args: Args<S["rpcs"][K]>): boolean;
    /** Asks the server to destroy it. Returns false if the room is not connected or its link is backed up. */
    destroy(): boolean;
}
