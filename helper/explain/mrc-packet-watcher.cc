// SPDX-License-Identifier: GPL-2.0-only

#include "mrc-packet-watcher.h"

#include "ns3/mrc-random.h"

namespace ns3::mrc
{

namespace
{

/// To find causes, it is enough to watch so many packets at each end of a burst, and one in so many
/// of the rest.
constexpr uint32_t SAMPLE = 16;

/// The cause of a drop; NONE for a full queue.
Cause
CauseOf(DropReason reason)
{
    switch (reason)
    {
    case DropReason::QUEUE_FULL:
    case DropReason::CONTROL_QUEUE_FULL:
    case DropReason::BUFFER_FULL:
        return Cause::NONE;
    case DropReason::LINK_DOWN:
    case DropReason::NO_ROUTE:
        return Cause::DEAD_LINK;
    case DropReason::RANDOM_LOSS:
        return Cause::LOSSY_LINK;
    case DropReason::RECEIVER_FULL:
        return Cause::SLOW_RECEIVER;
    default:
        return Cause::BLACK_HOLE;
    }
}

/// The link to blame for a drop. A switch that has no route is at a link of its own that is down.
const Port&
FindFaultyLink(const Port& port, DropReason reason)
{
    const FabricDevice& device = port.GetOwner();
    for (uint32_t index = 0; reason == DropReason::NO_ROUTE && index < device.GetNPorts(); ++index)
    {
        if (!device.GetPort(index).IsUp())
        {
            return device.GetPort(index);
        }
    }
    return port;
}

} // namespace

PacketWatcher::PacketWatcher(Wanted wanted,
                             Transfers& transfers,
                             const Places& places,
                             std::function<IdlePath(const Flow&)> findPath)
    : m_transfers(transfers),
      m_places(places),
      m_findPath(std::move(findPath))
{
    if (wanted.causes)
    {
        diagnoser.emplace(transfers, places, [this](Connection& connection) {
            Advance(connection);
        });
    }
    if (wanted.stats)
    {
        stats.emplace();
    }
    if (wanted.queues)
    {
        queues.emplace();
    }
    transfers.SetObserver(*this);
    places.ForEachDevice([this](FabricDevice& device) { device.SetObserver(this); });
}

void
PacketWatcher::OnQueuePair(FlowId id, RdmaQueuePair& sender)
{
    const Flow& flow = m_transfers.GetFlows()[id];
    Connection* connection = diagnoser ? &diagnoser->Get(flow.connection) : nullptr;
    if (connection && !connection->hasPath)
    {
        const auto [picosPerPayloadByte, cost] = m_findPath(flow);
        connection->hasPath = true;
        connection->sprays = cost.sprays;
        connection->wireOverPayload = 1.0 * EthernetBytes(cost.pmtu + cost.perPacket) / cost.pmtu;
        connection->account.SetPicosPerByte(picosPerPayloadByte / connection->wireOverPayload);
    }
    sender.SetWatchId(m_senders.size());
    m_senders.push_back({connection});
}

void
PacketWatcher::OnFlowStart(FlowId flow)
{
    if (diagnoser)
    {
        diagnoser->OnFlowStart(flow);
    }
}

void
PacketWatcher::OnMessageEnd(FlowId flow)
{
    if (diagnoser)
    {
        diagnoser->OnMessageEnd(flow);
    }
}

void
PacketWatcher::Advance(Connection& connection) const
{
    const Picos paused =
        connection.port ? pauses.GetPausedTime(*connection.port, connection.dataClass) : 0;
    connection.account.Advance(Clock::Now(), paused);
}

void
PacketWatcher::OnPosted(const QueuePairState& qp, uint64_t bytes)
{
    Connection* connection = m_senders[qp.watchId].connection;
    if (!connection)
    {
        return;
    }
    if (!connection->port && __builtin_popcount(qp.usablePorts) == 1)
    {
        connection->port = &qp.nic->GetPort(__builtin_ctz(qp.usablePorts));
        connection->dataClass = qp.dataClass;
    }
    Advance(*connection);
    SendAccount& account = connection->account;
    if (account.unsentBytes == 0 && !qp.HasWork() && m_transfers.GetStripes() == 1)
    {
        account.dropped = account.trimmed = 0; // Any that are left were duplicates
    }
    account.unsentBytes += bytes;
}

void
PacketWatcher::OnReady(const QueuePairState& qp, bool isReady)
{
    Sender& sender = m_senders[qp.watchId];
    if (!sender.connection)
    {
        return;
    }
    Advance(*sender.connection);
    Inspect(qp, sender);
    if (std::exchange(sender.isReady, isReady) != isReady)
    {
        uint32_t& ready = sender.connection->account.ready;
        ready = isReady ? ready + 1 : ready - 1;
    }
}

void
PacketWatcher::Inspect(const QueuePairState& qp, Sender& sender)
{
    Connection& connection = *sender.connection;
    connection.timeouts +=
        qp.statistics.timeouts - std::exchange(sender.timeouts, qp.statistics.timeouts);
    connection.account.isCut = qp.usablePorts == 0 && qp.HasWork();
    const uint32_t ports = qp.nic->GetNPorts();
    if (!connection.sprays || static_cast<uint32_t>(__builtin_popcount(qp.usablePorts)) == ports)
    {
        return;
    }
    const Fabric& fabric = m_places.GetFabricOf(*qp.nic);
    for (const RdmaNic* nic : {qp.nic, PeekPointer(fabric.GetNic(qp.peer.host))})
    {
        for (uint32_t index = 0; index < nic->GetNPorts(); ++index)
        {
            if (!nic->GetPort(index).IsUp())
            {
                connection.evidence.AddLoss(nic->GetPort(index), Cause::DEAD_LINK, 0, Clock::Now());
            }
        }
    }
}

void
PacketWatcher::OnSend(const QueuePairState& qp, Frame& frame, const Port& port)
{
    Sender& sender = m_senders[qp.watchId];
    ++sender.sent;
    if (IsWorthWatching(qp, sender, frame))
    {
        frame.Extras().journey = {qp.watchId, sender.sent, Clock::Now()};
    }
    const bool isNew =
        std::exchange(sender.dataPackets, qp.statistics.dataPackets) != qp.statistics.dataPackets;
    if (sender.connection)
    {
        Advance(*sender.connection);
        Inspect(qp, sender);
        const auto [queued, paused] = sender.connection->account.OnSend(frame, isNew);
        if (frame.IsWatched() || paused > 0)
        {
            AddWait(*sender.connection, port, queued + GetSlowing(port, frame.bytes), paused);
        }
    }
}

bool
PacketWatcher::IsWorthWatching(const QueuePairState& qp,
                               const Sender& sender,
                               const Frame& frame) const
{
    // Few packets of a spray may cross a slowed link, so none can be spared once there is one.
    if (stats || queues || !m_builtRates.empty() || !IsWrite(frame.opcode))
    {
        return true;
    }
    const Connection& connection = *sender.connection;
    const bool isAtAnEnd =
        sender.sent <= SAMPLE || connection.account.unsentBytes <= SAMPLE * frame.payloadBytes;
    const bool mayBeReordered = qp.statistics.retransmits > 0 && !connection.hasOverflowed;
    return isAtAnEnd || mayBeReordered ||
           Mix(uint64_t{qp.watchId} << 32 | sender.sent) % SAMPLE == 0;
}

Picos
PacketWatcher::GetSlowing(const Port& port, uint32_t bytes) const
{
    if (m_builtRates.empty())
    {
        return 0;
    }
    const auto built = m_builtRates.find(&port);
    return built == m_builtRates.end()
               ? 0
               : std::max<Picos>(0, port.GetRate().TimeFor(bytes) - built->second.TimeFor(bytes));
}

void
PacketWatcher::AddWait(Connection& connection, const Port& port, Picos queued, Picos paused)
{
    if (queued + paused == 0)
    {
        return;
    }
    Evidence::Wait& wait = connection.evidence.AddWait(port, queued, paused, Clock::Now());
    wait.isSlowed = wait.isSlowed || GetSlowing(port, size::LARGEST) > 0;
    if (paused > 0)
    {
        wait.pauseOrigin = pauses.GetOrigin(port, connection.dataClass);
    }
}

void
PacketWatcher::OnArrive(Frame& frame, const Port& port)
{
    if (stats && !port.GetOwner().IsHost())
    {
        stats->OnArrive(port);
    }
    if (const Picos slowing = GetSlowing(port, frame.bytes); slowing > 0 && diagnoser)
    {
        Journey& journey = frame.GetExtras()->journey;
        journey.queued += slowing;
        AddWait(*m_senders[journey.sender].connection, port, slowing, 0);
    }
}

void
PacketWatcher::OnEnqueue(Frame& frame, const Port& port)
{
    Journey& journey = frame.GetExtras()->journey;
    journey.enqueuedAt = Clock::Now();
    journey.portPausedTime = pauses.GetPausedTime(port, frame.dataClass);
    pauses.OnEnqueue(frame, port);
    if (stats)
    {
        stats->OnQueued(port.GetOwner(), frame.bytes);
    }
    if (queues)
    {
        queues->OnChange(port);
    }
}

void
PacketWatcher::OnDequeue(Frame& frame, const Port& port)
{
    if (stats)
    {
        stats->OnQueued(port.GetOwner(), -int64_t{frame.bytes});
    }
    if (queues)
    {
        queues->OnChange(port);
    }
    if (diagnoser)
    {
        Journey& journey = frame.GetExtras()->journey;
        const Picos paused = pauses.GetPausedTime(port, frame.dataClass) - journey.portPausedTime;
        const Picos queued = Clock::Now() - journey.enqueuedAt - paused;
        journey.queued += queued;
        journey.paused += paused;
        AddWait(*m_senders[journey.sender].connection, port, queued, paused);
    }
}

void
PacketWatcher::OnTrim(Frame& frame, const Port& port)
{
    const auto [connection, isData] = FindConnection(frame, port);
    if (frame.IsWatched())
    {
        frame.GetExtras()->journey.sender = 0; // What is left of it is no data packet
    }
    if (connection && isData)
    {
        Advance(*connection);
        ++connection->account.trimmed;
        connection->hasOverflowed = true;
        AddWait(*connection, port, port.GetRate().TimeFor(port.GetQueuedBytes()), 0);
    }
}

void
PacketWatcher::OnHostWait(Frame& frame, const Port& port, Picos wait, bool isBacklog)
{
    Journey& journey = frame.GetExtras()->journey;
    journey.queued += wait;
    if (diagnoser && isBacklog)
    {
        m_senders[journey.sender].connection->evidence.AddLoss(port,
                                                               Cause::SLOW_RECEIVER,
                                                               0,
                                                               Clock::Now());
    }
}

void
PacketWatcher::OnDeliver(const Frame& frame)
{
    const Journey& journey = frame.GetExtras()->journey;
    Sender& sender = m_senders[journey.sender];
    const auto overtakenBy = std::max(0, static_cast<int32_t>(sender.lastArrived - journey.serial));
    if (overtakenBy == 0)
    {
        sender.lastArrived = journey.serial;
    }
    if (stats)
    {
        stats->OnDeliver(Clock::Now() - journey.sentAt, overtakenBy);
    }
    if (sender.connection)
    {
        sender.connection->account.OnDeliver(journey);
        sender.connection->hasReordered = sender.connection->hasReordered || overtakenBy > 0;
    }
}

std::pair<PacketDiagnoser::Connection*, bool>
PacketWatcher::FindConnection(const Frame& frame, const Port& port) const
{
    if (frame.IsWatched())
    {
        return {m_senders[frame.GetExtras()->journey.sender].connection, true};
    }
    const Fabric& fabric = m_places.GetFabricOf(port.GetOwner());
    if (frame.IsLinkLocal() || frame.IsForeign() || frame.destination >= fabric.GetNHosts())
    {
        return {nullptr, false};
    }
    const RdmaQueuePair* end = fabric.GetNic(frame.destination)->FindQueuePair(frame.qpn);
    const bool isData =
        end && end->GetWatchId() == 0 && IsWrite(frame.opcode) && !frame.IsTrimmed();
    end = isData ? PeekPointer(end->GetPeer()) : end;
    return {end ? m_senders[end->GetWatchId()].connection : nullptr, isData};
}

void
PacketWatcher::OnDrop(const Frame& frame, const Port& port, DropReason reason)
{
    const auto [found, isData] = FindConnection(frame, port);
    if (!found)
    {
        return;
    }
    Connection& connection = *found;
    Advance(connection);
    if (isData)
    {
        ++connection.account.dropped;
    }
    else
    {
        connection.account.lacksReply = true;
    }
    if (const Cause cause = CauseOf(reason); cause != Cause::NONE)
    {
        connection.evidence.AddLoss(FindFaultyLink(port, reason), cause, 1, Clock::Now());
    }
    else if (isData)
    {
        connection.hasOverflowed = true;
        AddWait(connection, port, port.GetRate().TimeFor(port.GetQueuedBytes()), 0);
    }
}

void
PacketWatcher::OnPauseSent(const Port& port, uint8_t dataClass)
{
    pauses.OnPauseSent(port, dataClass);
}

void
PacketWatcher::OnPaused(const Port& port, uint8_t dataClass, bool isPaused)
{
    pauses.OnPaused(port, dataClass, isPaused);
}

void
PacketWatcher::OnRateChange(const Port& port)
{
    m_builtRates.try_emplace(&port, port.GetRate());
}

} // namespace ns3::mrc
