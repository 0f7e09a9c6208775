import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Takes each call through the life of a JVM: main, other threads, shutdown hooks, exit. */
final class Runner {
    private static final long UNWIND_LIMIT_NANOS = 250_000_000;
    private static final long WATCH_INTERVAL_MILLIS = 10;

    final Program program;
    final Workspace workspace;
    final Channel channel;
    private final Meter meter = new Meter();
    private final Locale locale = Locale.getDefault();
    private final Locale displayLocale = Locale.getDefault(Locale.Category.DISPLAY);
    private final Locale formatLocale = Locale.getDefault(Locale.Category.FORMAT);
    private final List<Thread> shutdownHooks = new ArrayList<>();
    private List<Thread> hostThreads;
    private volatile boolean shuttingDown;
    private volatile Ending ending;
    /** Whether the call ran out of stack or heap, of which it has less than a cold one. */
    private volatile boolean ranOut;
    private final Thread.UncaughtExceptionHandler onUncaught = new Thread.UncaughtExceptionHandler() {
        @Override
        public void uncaughtException(Thread thread, Throwable thrown) {
            if (thrown instanceof VirtualMachineError) {
                ranOut = true;
            }
        }
    };

    /** The result of a call, fixed at the moment when a cold JVM would be gone. */
    private static final class Ending {
        final long nanos = System.nanoTime();
        final int status;
        final byte[] output;

        Ending(int status, byte[] output) {
            this.status = status;
            this.output = output;
        }
    }

    Runner(Program program, Workspace workspace, Channel channel) {
        this.program = program;
        this.workspace = workspace;
        this.channel = channel;
    }

    void serve() throws IOException, ReflectiveOperationException {
        TribunalHooks.runner = this;
        Thread watchdog = new Thread("watchdog") {
            @Override
            public void run() {
                watch();
            }
        };
        watchdog.setDaemon(true);
        watchdog.start();
        hostThreads = liveThreads();
        for (Channel.Call call = channel.next(); call != null; call = channel.next()) {
            workspace.open(call);
            Thread.setDefaultUncaughtExceptionHandler(onUncaught);
            meter.start();
            int status = runMain(call.arguments);
            awaitThreads();
            exit(status);
            requireThreadsEnded();
            long cpuMicros = meter.cpuMicros();
            long memoryKib = meter.memoryKib();
            Ending result = ending;
            ending = null;
            if (result.output == null || ranOut) {
                channel.reply(Channel.RERUN_COLD, 0, cpuMicros, memoryKib, new byte[0]);
            } else {
                channel.reply(Channel.EXITED, result.status, cpuMicros, memoryKib, result.output);
            }
            reset();
        }
    }

    /** Acts while the main thread is busy inside the program. */
    private void watch() {
        try {
            while (true) {
                Thread.sleep(WATCH_INTERVAL_MILLIS);
                channel.flush();
                workspace.capture.drain(); // A full pipe would block the program.
                Ending result = ending;
                if (result != null && System.nanoTime() - result.nanos > UNWIND_LIMIT_NANOS) {
                    channel.refuse("keeps running after System.exit");
                }
            }
        } catch (IOException | InterruptedException | OutOfMemoryError fault) {
            Runtime.getRuntime().halt(1);
        }
    }

    synchronized void addShutdownHook(Thread hook) {
        if (shuttingDown || hook.getState() != Thread.State.NEW || shutdownHooks.contains(hook)) {
            channel.refuse("misuses a shutdown hook");
        }
        shutdownHooks.add(hook);
    }

    void exit(int status) throws IOException {
        synchronized (this) {
            if (ending != null) {
                return;
            }
            if (shuttingDown) {
                channel.refuse("exits while it is shutting down");
            }
            shuttingDown = true;
            if (shutdownHooks.isEmpty()) {
                halt(status);
                return;
            }
        }
        for (Thread hook : shutdownHooks) {
            hook.start();
        }
        for (Thread hook : shutdownHooks) {
            join(hook);
        }
        halt(status);
    }

    synchronized void halt(int status) throws IOException {
        if (ending == null) {
            ending = new Ending(status & 0xFF, workspace.output());
        }
    }

    private int runMain(String[] arguments) {
        Method main = program.mainMethod();
        try {
            initialiseMainClass();
            main.invoke(null, (Object) arguments);
            return 0;
        } catch (InvocationTargetException thrown) {
            reportUncaught(thrown.getCause());
        } catch (IllegalAccessException | Error thrown) {
            reportUncaught(thrown);
        }
        return 1;
    }

    private void initialiseMainClass() {
        try {
            program.initialiseMainClass();
        } finally {
            // The main class has no guards that would make another thread wait for it.
            if (meter.sawThreadStart()) {
                channel.refuse("starts a thread in a static initialiser");
            }
        }
    }

    private void reportUncaught(Throwable thrown) {
        if (ending != null) {
            return;
        }
        Thread main = Thread.currentThread();
        try {
            main.getUncaughtExceptionHandler().uncaughtException(main, thrown);
        } catch (Throwable ignoredByTheJvmToo) {
            // The exit status is settled either way.
        }
    }

    private void awaitThreads() {
        boolean waited = meter.sawThreadStart();
        while (waited) {
            waited = false;
            for (Thread thread : programThreads()) {
                if (!thread.isDaemon()) {
                    join(thread);
                    waited = true;
                }
            }
        }
    }

    private void requireThreadsEnded() {
        if (meter.sawThreadStart() && !programThreads().isEmpty()) {
            channel.refuse("leaves a thread running");
        }
    }

    private void reset() throws IOException, ReflectiveOperationException {
        shutdownHooks.clear();
        shuttingDown = false;
        ranOut = false;
        Thread.interrupted();
        Thread main = Thread.currentThread();
        main.setUncaughtExceptionHandler(null);
        main.setPriority(Thread.NORM_PRIORITY);
        main.setName("main");
        Locale.setDefault(locale);
        Locale.setDefault(Locale.Category.DISPLAY, displayLocale);
        Locale.setDefault(Locale.Category.FORMAT, formatLocale);
        workspace.close();
        program.reset();
    }

    private List<Thread> programThreads() {
        List<Thread> threads = liveThreads();
        threads.removeAll(hostThreads);
        return threads;
    }

    private static List<Thread> liveThreads() {
        ThreadGroup root = Thread.currentThread().getThreadGroup().getParent();
        for (int room = 32; ; room *= 2) {
            Thread[] threads = new Thread[room];
            int count = root.enumerate(threads);
            if (count < room) {
                return new ArrayList<>(Arrays.asList(threads).subList(0, count));
            }
        }
    }

    private static void join(Thread thread) {
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException byTheProgram) {
                // A JVM that waits for its threads cannot be interrupted.
            }
        }
    }
}
