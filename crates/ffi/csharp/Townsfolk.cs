// The calls that every game makes, without pointers. All others are in Native, and take `Handle`.
using System;
using System.Text;
using static Townsfolk.Native;

namespace Townsfolk
{
    /// <summary>A refused call, with the library's reason.</summary>
    public sealed class FolkException : Exception
    {
        public readonly FolkResult Result;

        public FolkException(FolkResult result, string message) : base(message) { Result = result; }
    }

    /// <summary>Results and texts, between C and C#.</summary>
    public static unsafe class Folk
    {
        public static void Check(FolkResult result)
        {
            if (result != FolkResult.FolkOk) throw new FolkException(result, Text(folk_last_error()));
        }

        /// <summary>A text as the library takes it. Null stays null.</summary>
        public static byte[] Utf8(string text) => text == null ? null : Encoding.UTF8.GetBytes(text + "\0");

        public static string Text(byte* text)
        {
            int length = 0;
            while (text[length] != 0) length++;
            return Encoding.UTF8.GetString(text, length);
        }

        // An event's texts can be read until the next step, and a body's while its world lives.
        public static string Name(this FolkEvent it) => Text(it.name);
        public static string Text(this FolkEvent it) => Text(it.text);
        public static string Kind(this FolkBody it) => Text(it.kind);
        public static string Animation(this FolkBody it) => Text(it.animation);
    }

    /// <summary>The state of a world at one tick, for that world to rewind to.</summary>
    public sealed unsafe class Snapshot : IDisposable
    {
        public FolkSnapshot* Handle { get; private set; }

        public Snapshot(FolkSnapshot* handle) { Handle = handle; }

        public void Dispose()
        {
            Folk.Check(folk_destroy_snapshot(Handle));
            Handle = null;
        }
    }

    /// <summary>A living world. Each method is the C function of its name.</summary>
    public sealed unsafe class World : IDisposable
    {
        public FolkWorld* Handle { get; private set; }

        /// <summary>Takes over a world from `folk_create_world`.</summary>
        public World(FolkWorld* handle) { Handle = handle; }

        public static World Load(string folder)
        {
            Folk.Check(folk_check_version(FOLK_VERSION_MAJOR << 16 | FOLK_VERSION_MINOR << 8 | FOLK_VERSION_PATCH));
            FolkWorld* world;
            fixed (byte* path = Folk.Utf8(folder)) Folk.Check(folk_load_world(path, &world));
            return new World(world);
        }

        public void Dispose()
        {
            Folk.Check(folk_destroy_world(Handle));
            Handle = null;
        }

        public void Step() => Folk.Check(folk_step(Handle));
        public void Advance(double seconds) => Folk.Check(folk_advance(Handle, seconds));
        public void Steer(ulong id, float x, float y) => Folk.Check(folk_steer(Handle, id, new FolkVec2 { x = x, y = y }));

        /// <summary>Copies the last step's events, and returns how many they are.</summary>
        public int Events(ref FolkEvent[] events)
        {
            FolkEvent* first;
            UIntPtr count;
            Folk.Check(folk_events(Handle, &first, &count));
            if (events == null || events.Length < (int)count) events = new FolkEvent[(int)count * 2];
            for (int i = 0; i < (int)count; i++) events[i] = first[i];
            return (int)count;
        }

        /// <summary>Copies the characters on a map, or with 0 on all, and returns how many they are.</summary>
        public int Bodies(uint map, ref FolkBody[] bodies)
        {
            for (bodies = bodies ?? new FolkBody[0]; ;)
            {
                UIntPtr count;
                FolkResult result;
                fixed (FolkBody* first = bodies) result = folk_bodies(Handle, map, first, (UIntPtr)bodies.Length, &count);
                if (!IsShort(result)) return (int)count;
                bodies = new FolkBody[(int)count * 2];
            }
        }

        public ulong[] Characters()
        {
            UIntPtr count;
            IsShort(folk_characters(Handle, null, UIntPtr.Zero, &count));
            var ids = new ulong[(int)count];
            fixed (ulong* first = ids) Folk.Check(folk_characters(Handle, first, count, null));
            return ids;
        }

        public ulong Find(string name)
        {
            ulong id;
            fixed (byte* text = Folk.Utf8(name)) Folk.Check(folk_find(Handle, text, &id));
            return id;
        }

        public uint Map(string name)
        {
            uint map;
            fixed (byte* text = Folk.Utf8(name)) Folk.Check(folk_map(Handle, text, &map));
            return map;
        }

        public bool Exists(ulong id)
        {
            ulong handle;
            return folk_handle(Handle, id, &handle) == FolkResult.FolkOk;
        }

        public string Label(ulong id)
        {
            UIntPtr count;
            IsShort(folk_label(Handle, id, null, UIntPtr.Zero, &count));
            fixed (byte* text = new byte[(int)count + 1])
            {
                Folk.Check(folk_label(Handle, id, text, count + 1, null));
                return Folk.Text(text);
            }
        }

        public ulong Order(ulong id, string step)
        {
            ulong number;
            fixed (byte* text = Folk.Utf8(step)) Folk.Check(folk_order(Handle, id, text, &number));
            return number;
        }

        public void FinishVerb(ulong id, ulong ticket, string failure = null)
        {
            fixed (byte* text = Folk.Utf8(failure)) Folk.Check(folk_finish_verb(Handle, id, ticket, text));
        }

        public double Bin(ulong id, string bin)
        {
            double amount;
            fixed (byte* text = Folk.Utf8(bin)) Folk.Check(folk_bin(Handle, id, text, &amount));
            return amount;
        }

        public void SetBin(ulong id, string bin, double amount)
        {
            fixed (byte* text = Folk.Utf8(bin)) Folk.Check(folk_set_bin(Handle, id, text, amount));
        }

        public string Why(ulong id)
        {
            FolkWhy why;
            Folk.Check(folk_why(Handle, id, &why));
            return Folk.Text(why.text);
        }

        public string Console(string line)
        {
            byte* printed;
            fixed (byte* text = Folk.Utf8(line)) Folk.Check(folk_console(Handle, text, &printed));
            return Folk.Text(printed);
        }

        public ulong Hash()
        {
            ulong hash;
            Folk.Check(folk_hash(Handle, &hash));
            return hash;
        }

        public byte[] Save()
        {
            UIntPtr count;
            IsShort(folk_save(Handle, null, UIntPtr.Zero, &count));
            var save = new byte[(int)count];
            fixed (byte* first = save) Folk.Check(folk_save(Handle, first, count, null));
            return save;
        }

        /// <summary>Returns what a changed world had to reset, a line each.</summary>
        public string Restore(byte[] save)
        {
            byte* report;
            fixed (byte* first = save) Folk.Check(folk_restore(Handle, first, (UIntPtr)save.Length, &report));
            return Folk.Text(report);
        }

        public Snapshot Snapshot()
        {
            FolkSnapshot* snapshot;
            Folk.Check(folk_snapshot(Handle, &snapshot));
            return new Snapshot(snapshot);
        }

        public void Rewind(Snapshot to) => Folk.Check(folk_rewind(Handle, to.Handle));

        static bool IsShort(FolkResult result)
        {
            if (result == FolkResult.FolkShortBuffer) return true;
            Folk.Check(result);
            return false;
        }
    }
}
