// Runs a world for five minutes, and prints what is said.
//
//   mcs -unsafe Program.cs ../../crates/ffi/csharp/*.cs -out:folk.exe
//   LD_LIBRARY_PATH=PREFIX/lib mono folk.exe worlds/town
using System;
using Townsfolk;

static class Program
{
    static void Main(string[] args)
    {
        using (var world = World.Load(args.Length > 0 ? args[0] : "worlds/town"))
        {
            ulong first = world.Characters()[0];
            world.Order(first, "['say Hello from the host', 'wander 4']");

            // The arrays are kept from frame to frame, and grow when they have to.
            FolkEvent[] events = null;
            FolkBody[] bodies = null;
            for (int frame = 0; frame < 9000; frame++)
            {
                world.Step(); // In Unity's Update: world.Advance(Time.deltaTime)
                for (int i = 0, count = world.Events(ref events); i < count; i++)
                {
                    if (events[i].kind == FolkEventKind.FolkEventSay && world.Exists(events[i].who))
                        Console.WriteLine(world.Label(events[i].who) + ": " + events[i].Text());
                }
                world.Bodies(0, ref bodies);
            }

            if (world.Exists(first)) Console.WriteLine("Playing " + bodies[0].Animation() + ": " + world.Why(first));
            world.Restore(world.Save());
            Console.WriteLine("hash " + world.Hash().ToString("x16"));
        }
    }
}
